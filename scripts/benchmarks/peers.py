"""The trainers that korean-tok is measured against, each as its users would run it.

python scripts/benchmarks/peers.py usual|kiwi|tokenizers|sentencepiece|gigabpe CORPUS OUTPUT
"""

import gzip
import multiprocessing
import os
import sys
from pathlib import Path

SIZE = 30_003
SPECIALS = [
    f"<|{name}|>" for name in ["unused0", "unused1", "endoftext", "sep", "acc", "tel", "rrn"]
]
MARK = "\u0cf1"
_mecab = None


def lines(corpus):
    for path in sorted(corpus.iterdir()):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            yield from filter(None, (line.rstrip("\n") for line in file))


def marked(line):
    """The line with a mark after each morpheme, found by python-mecab-ko's `.morphs`."""
    global _mecab
    if _mecab is None:
        import mecab

        _mecab = mecab.MeCab()
    pieces, done = [], 0
    for morpheme in _mecab.morphs(line):
        end = line.find(morpheme, done) + len(morpheme)
        pieces.append(line[done:end])
        done = end
    return MARK.join(pieces)


def byte_level_bpe(texts, output, *, split_at_mark):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    byte_level = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer = Tokenizer(models.BPE())
    marks = [pre_tokenizers.Split(MARK, "removed")] if split_at_mark else []
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*marks, byte_level])
    trainer = trainers.BpeTrainer(
        vocab_size=SIZE,
        special_tokens=SPECIALS,
        initial_alphabet=byte_level.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.pre_tokenizer, tokenizer.decoder = byte_level, decoders.ByteLevel()
    tokenizer.save(str(output / "tokenizer.json"))


def usual(corpus, output):
    with multiprocessing.Pool() as pool:
        byte_level_bpe(pool.imap(marked, lines(corpus), 256), output, split_at_mark=True)


def plain(corpus, output):
    byte_level_bpe(lines(corpus), output, split_at_mark=False)


def kiwi(corpus, output):
    from kiwipiepy import Kiwi
    from kiwipiepy.bpe_trainer import train_bpe_tokenizer

    train_bpe_tokenizer(
        str(output / "tokenizer.json"),
        lines(corpus),
        SIZE,
        pretokenize_j=True,
        pretokenize_e=True,
        pretokenize_vcp=True,
        pretokenize_xsv=True,
        kiwi=Kiwi(num_workers=-1),
        num_workers=-1,
        show_progress=False,
    )


def sentencepiece(corpus, output):
    import sentencepiece

    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines(corpus),
        model_prefix=str(output / "tokenizer"),
        vocab_size=SIZE,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        max_sentence_length=1 << 20,
        num_threads=os.cpu_count(),
        minloglevel=2,
    )


def gigabpe(corpus, output):
    import gigabpe

    files, path = list(map(str, sorted(corpus.iterdir()))), str(output / "tokenizer.json")
    gigabpe.train_tokenizer(
        files, vocab_size=SIZE, output=path, pretokenizer="bytelevel", special_tokens=SPECIALS
    )


PEERS = {
    "gigabpe": gigabpe,
    "usual": usual,
    "kiwi": kiwi,
    "tokenizers": plain,
    "sentencepiece": sentencepiece,
}

if __name__ == "__main__":
    peer, corpus_folder, output_folder = sys.argv[1:]
    Path(output_folder).mkdir(parents=True, exist_ok=True)
    PEERS[peer](Path(corpus_folder), Path(output_folder))
