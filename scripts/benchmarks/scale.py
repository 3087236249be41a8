"""Fast counting against the first release, the usual script and gigabpe, and how it grows.

    python -m scripts.benchmarks.scale WORK_FOLDER [ratios] [quality] [growth]

A large corpus is copies of the training text. Each later copy changes the first syllable of a
seeded tenth of its words, so that the vocabulary keeps growing. growth needs 15 GB of disk.
"""

import gzip
import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np

import korean_tok as kt
from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.scratch import ROOT, UV, data_folder, run

FIRST_RELEASE, CHANGED = "339de97", 0.1
TRAIN, FAST = data_folder() / "train", ("--analysis", "fast")
PEERS = sys.executable, Path(__file__).with_name("peers.py")


def corpus(work, copies, suffix="txt"):
    """A folder with a file for each ten copies."""
    folder = work / f"{copies}-{suffix}"
    if folder.exists():
        return folder
    content = b"".join(gzip.decompress(file.read_bytes()) for file in sorted(TRAIN.iterdir()))
    if suffix == "jsonl":
        records = (
            {"id": n, "text": line} for n, line in enumerate(content.decode().split("\n")[:-1])
        )
        content = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records).encode()
    data, chance = np.frombuffer(content, np.uint8), np.random.default_rng(0)
    syllables = np.flatnonzero((data >= 0xEB) & (data <= 0xED))
    starts = syllables[data[syllables - 1] == 32]
    folder.mkdir(parents=True)
    for copy in range(copies):
        changed, at = data.copy(), starts[chance.random(len(starts)) < CHANGED * (copy > 0)]
        sources = chance.choice(syllables, len(at))
        for byte in range(3):
            changed[at + byte] = data[sources + byte]
        with (folder / f"{copy // 10:02}.{suffix}").open("ab") as file:
            file.write(changed.data)
    return folder


def timed(name, *command, **more):
    cost = measure(*command, **more)
    share = cost.own_cpu / cost.cpu
    print(
        f"{name}: {cost.seconds:.1f} s, {cost.gigabytes:.2f} GB,",
        f"CPU {cost.cpu:.1f} s ({share:.1%} in the driver)",
        flush=True,
    )
    return cost


def ratios(work):
    old, out, peers = work / FIRST_RELEASE, work / "out", work / "peers"
    if not old.exists():
        old.mkdir(parents=True)
        run("git", "-C", ROOT, "archive", "-o", work / "old.tar", FIRST_RELEASE)
        shutil.unpack_archive(work / "old.tar", old)
    if not peers.exists():
        run(*UV, "pip", "install", "--target", peers, "gigabpe")
    large, records = corpus(work, 10), corpus(work, 4, "jsonl")
    places = {
        "first release": {"cwd": old, "env": os.environ | {"PYTHONPATH": str(old)}},
        "now": {},
    }
    for place in places.values():  # so that numba has compiled
        measure(
            *KOREAN_TOK,
            "train",
            TRAIN / "law.txt.gz",
            "-o",
            out,
            "--method",
            "aligned",
            "--vocab-size",
            999,
            *FAST,
            **place,
        )
    for job, command in {
        "count, 1 GB": ("count", large, "-o", work / "counts.parquet"),
        "aligned, 400 MB of JSONL": ("train", records, "-o", out, "--method", "aligned"),
    }.items():
        before, now = (
            timed(f"{job}, {name}", *KOREAN_TOK, *command, *FAST, **place)
            for name, place in places.items()
        )
        print(f"  {before.seconds / now.seconds:.1f} times as fast")
        (work / "counts.parquet").unlink(missing_ok=True)
    usual = timed("usual script, 97 MB", *PEERS, "usual", TRAIN, work / "usual")
    ours = timed("polyglot, 97 MB", *KOREAN_TOK, "train", TRAIN, "-o", out, *FAST)
    print(f"  {usual.seconds / ours.seconds:.1f} times as fast")
    plain = timed(
        "gigabpe, 1 GB",
        *PEERS,
        "gigabpe",
        large,
        work / "gigabpe",
        env=os.environ | {"PYTHONPATH": str(peers)},
    )
    ours = timed("polyglot, 1 GB", *KOREAN_TOK, "train", large, "-o", out, *FAST)
    print(f"  {ours.cpu / plain.cpu:.1f} times gigabpe's CPU time")


def quality(work):
    made = {mode: kt.train(TRAIN, "aligned", analysis=mode) for mode in ("exact", "fast")}
    for system in kt.compare(made, data_folder() / "dev", ["klue", "kaist"]).to_dict()["systems"]:
        scores = (
            f"F1 {one['f1']:.4f}, wrong cuts {one['wrong_cuts_per_100_words']:.1f}"
            for one in system["gold"].values()
        )
        print(
            system["name"],
            f"{system['text']['bytes_per_token']:.3f} bytes a token",
            *scores,
            sep="; ",
        )


def growth(work):
    costs = []
    for copies in (10, 100):
        flags = "-o", work / "run/out", "--method", "compact", "--vocab-size", 128_000, *FAST
        costs.append(
            timed(
                f"compact, {copies} copies",
                *KOREAN_TOK,
                "train",
                corpus(work, copies),
                *flags,
                watched=work / "run",
            )
        )
        print(f"  {costs[-1].disk:.2f} GB of shards\n{costs[-1].said}")
    print(f"ten times the text takes {costs[1].seconds / costs[0].seconds:.1f} times as long")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ratios, quality, growth)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]).resolve())
