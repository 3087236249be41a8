"""What a vocabulary holds: readable tokens, scripts, reachability, and signs of morphemes."""
