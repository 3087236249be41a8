"""Shows results in the terminal, and as Markdown, LaTeX, CSV and HTML.

Nothing is measured here. A result arrives as the plain data that `--json` prints, is arranged
into tables and plots, and is then written in some format by `tables.py` or `pages.py`.
"""
