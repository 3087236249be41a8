"""The live page of `korean-tok view`.

`server.py` listens on loopback, and `app.py` answers its requests. The answers are plain data, made
by `rows.py` for a typed text and by `tokens.py` for a vocabulary. The page that draws them is in
`page/`, which is served as it is written; start at `page/main.js`.
"""
