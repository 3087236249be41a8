"""The tokenizers that the benchmarks judge. Each is trained once, and kept in the work folder.

They are known there only by their names, so use a new folder after a change to the code.
"""

from scripts.benchmarks.figures import make_slug
from scripts.benchmarks.measuring import KOREAN_TOK
from scripts.scratch import data_folder, run


def count_if_missing(work):
    counts = work / "counts.parquet"
    if not counts.exists():
        run(*KOREAN_TOK, "count", data_folder() / "train", "--unit", "phrase", "-o", counts)
    return counts


def prepare_system(work, name):
    """Return what `compare` or `probe` should be given for a row of the manual's tables.

    The row of one of our tokenizers is named by its method and flags, as in
    `polyglot --boundaries particle`. Its folder is returned.
    """
    if name in ("koalpaca", "polyglot-ko", "mecab", "kiwi"):
        return name
    if name.startswith("mecab+"):
        return "mecab+" + prepare_system(work, name.removeprefix("mecab+"))

    folder = work / "tokenizers" / make_slug(name)
    if not folder.exists():
        needs_own_counts = "--analysis" in name
        corpus = data_folder() / "train" if needs_own_counts else count_if_missing(work)
        run(*KOREAN_TOK, "train", corpus, "-o", folder, "--method", *name.split())
    return str(folder)
