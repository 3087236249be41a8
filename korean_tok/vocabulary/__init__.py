"""What a vocabulary holds, what in it is suspect, and which words the dictionary lacks.

`inspection.py` serves the `inspect` command, `listing.py` serves `vocab`, and `discovery.py` serves
`discover`.
"""
