"""Train korean-tok's methods and their peers in one run, then score them all.

    python -m scripts.benchmarks.methods WORK_FOLDER [--plot FILE]

It prints the tables of docs/benchmarks.md. Times are also given as ratios to the usual script.
"""

import argparse
import sys
from pathlib import Path

import korean_tok as kt
from korean_tok.report.tables import Table, format_markdown
from korean_tok.training.methods.catalogue import METHODS
from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.scratch import data_folder

USUAL = "usual script"
PEERS = {
    USUAL: "usual",
    "Kiwi": "kiwi",
    "tokenizers BPE": "tokenizers",
    "SentencePiece": "sentencepiece",
}
FROM_TEXT = ["polyglot", "phrase"]
FROM_COUNTS = [
    *METHODS,
    *(f"{m} --morphemes" for m in ("wordpiece", "unigram", "sentencepiece-bpe")),
]
GOLD = ["klue", "kaist"]
PLOTTED = ["polyglot", "aligned", "compact", "phrase", "polyglot-ko", *list(PEERS)[1:]]


def timed(name, *command):
    cost = measure(*command)
    print(f"{name}: {cost}", file=sys.stderr, flush=True)
    return cost


def trained(names, corpus, work):
    runs = {}
    for name in names:
        folder = work / name.replace(" ", "")
        command = *KOREAN_TOK, "train", corpus, "-o", folder, "--method", *name.split()
        runs[name] = folder, timed(name, *command)
    return runs


def table(title, runs, usual, data):
    """The table, and each system's figures by name."""
    folders = {name: folder for name, (folder, _) in runs.items()}
    systems = kt.compare(folders, data / "dev", GOLD).to_dict()["systems"]
    rows = []
    for system, (_, cost) in zip(systems, runs.values(), strict=True):
        text = system["text"]
        speed = (
            [f"{cost.seconds:.0f}", f"{usual / cost.seconds:.1f}×", f"{cost.gigabytes:.1f}"]
            if cost
            else ["–"] * 3
        )
        row = [
            system["name"],
            *speed,
            f"{text['bytes_per_token']:.3f}",
            f"{text['oov_rate']:.2%}",
            str(text["lossy_lines"]),
        ]
        for figure, places in (("tokens_per_word", 3), ("f1", 3), ("wrong_cuts_per_100_words", 1)):
            row.append(" / ".join(f"{system['gold'][name][figure]:.{places}f}" for name in GOLD))
        rows.append(row)
    header = [
        "",
        "seconds",
        "speed",
        "GB",
        "bytes per token",
        "OOV",
        "lossy lines",
        "tokens per word",
        "F1",
        "wrong cuts",
    ]
    print(format_markdown([Table(title, header, rows)]), flush=True)
    return {system["name"]: system for system in systems}


def plot(systems, path):
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
    for panel, gold in zip(panels, GOLD, strict=True):
        for name in PLOTTED:
            x, y = (
                systems[name]["gold"][gold][f]
                for f in ("tokens_per_word", "wrong_cuts_per_100_words")
            )
            ours = name in METHODS
            panel.plot(x, y, "o" if ours else "s", color="#0b62c4" if ours else "#777777")
            shift = {"aligned": (0, -14), "polyglot-ko": (-24, -13)}.get(name, (0, 7))
            panel.annotate(name, (x, y), shift, textcoords="offset points", ha="center", size=9)
        panel.set(title={"klue": "KLUE", "kaist": "Kaist"}[gold], xlabel="tokens per word")
        panel.margins(0.13)
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("wrong cuts per 100 words")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    data, work = data_folder(), arguments.work
    corpus, counts = data / "train", work / "counts.parquet"
    for method in ("aligned", "wordpiece"):  # so that numba has compiled
        kt.train(data / "dev/news.txt", method, 1000)

    runs = trained(FROM_TEXT, corpus, work / "text")
    for name, peer in PEERS.items():
        command = sys.executable, Path(__file__).with_name("peers.py"), peer, corpus, work / peer
        runs[name] = work / peer, timed(name, *command)
    usual = runs[USUAL][1].seconds
    systems = table("From text", runs | {"polyglot-ko": ("polyglot-ko", None)}, usual, data)

    counting = timed("count", *KOREAN_TOK, "count", corpus, "--unit", "phrase", "-o", counts)
    runs = trained(FROM_COUNTS, counts, work / "counts")
    systems |= table("From a counts file", runs, usual, data)
    five = [
        runs["polyglot"][0],
        f"mecab+{runs['polyglot'][0]}",
        runs["mecab-vocab"][0],
        "koalpaca",
        "polyglot-ko",
    ]
    golds = [word for name in GOLD for word in ("--gold", name)]
    comparing = timed("compare", *KOREAN_TOK, "compare", *five, "--text", data / "dev", *golds)
    for name, cost in (("count --unit phrase", counting), ("compare, five systems", comparing)):
        print(f"{name}: {cost}; {cost.seconds / usual:.0%} of the usual script's time")
    if arguments.plot:
        plot(systems, arguments.plot)


if __name__ == "__main__":
    main()
