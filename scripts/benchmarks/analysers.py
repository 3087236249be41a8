"""Score the six analysers on both gold sets, and time them.

python -m scripts.benchmarks.analysers
"""

import korean_tok as kt
from scripts.benchmarks.figures import record

ANALYSERS = ["mecab", "kiwi", "komoran", "kkma", "hannanum", "okt"]
GOLD_SETS = ["klue", "kaist"]


def main():
    rows = {}
    for system in kt.compare(ANALYSERS, gold=GOLD_SETS).to_dict()["systems"]:
        row = {"kb_per_second": system["speed"]["kb_per_second"]}
        for gold in GOLD_SETS:
            for figure in ("morpheme_f1", "tagged_f1"):
                row[f"{gold}_{figure}"] = system["gold"][gold][figure]
        rows[system["name"]] = row
    record("analysers", rows)


if __name__ == "__main__":
    main()
