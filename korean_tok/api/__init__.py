"""A thin module for each job: it calls the layers in order, and decides nothing."""
