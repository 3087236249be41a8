"""Gold readers, and statistics that add up over sentences."""
