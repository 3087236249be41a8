"""Text to morphemes: one `Analyser` interface, with MeCab, Kiwi or a function behind it."""
