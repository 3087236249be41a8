"""Results to the terminal, Markdown, CSV and HTML."""
