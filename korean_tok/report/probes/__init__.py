"""What a `Probe` shows. Each task has a module that turns its figures into a `Report`."""
