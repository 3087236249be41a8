"""The only code that touches a MeCab binding: the analyser, the dictionary and user words."""
