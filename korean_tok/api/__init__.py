"""The jobs that join the layers: count, train, compare, reproduce and the rest."""
