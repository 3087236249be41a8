"""The MeCab analyser. This is the only code that touches a MeCab binding or its dictionary."""
