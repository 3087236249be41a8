"""A module for each method. `catalogue` lists the methods, and what each needs and accepts.

    polyglot.py                byte-level BPE inside morphemes: the default, and the place to start
    bpe.py                     plain byte-level BPE, and the steps that every BPE method shares
    scored_bpe.py              boundary-scored BPE: aligned, compact and phrase
    fitted.py                  a Unigram that is fitted to the morpheme boundaries
    mecab_vocab.py             the dictionary's entries as the vocabulary
    wordpiece.py               WordPiece, by its own score
    sentencepiece_trainer.py   Unigram and BPE, through the sentencepiece library
    jamo_bpe.py                BPE over the letters of syllables
    baselines.py               word, syllable and jamo

Every trainer takes the same four arguments, and returns a tokenizer for each size:

    data      the corpus, as distinct words with their counts and morpheme marks
    options   the options that only some methods accept
    layout    the tokens that are not learnt, such as the special tokens
    sizes     the vocabulary sizes wanted, which count those tokens too

A trainer that fills in defaults, such as its α, puts them in each tokenizer's `record`.
`trainer.py` then builds the whole record, with those among its options.
"""
