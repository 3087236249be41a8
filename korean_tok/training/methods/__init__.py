"""A module for each algorithm. `catalogue` lists the methods, and what each needs and takes."""
