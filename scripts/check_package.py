"""Install korean-tok as a user would, and run it outside the checkout.

    python scripts/check_package.py wheel|git

A plain install brings `tokenizers` 1.x where there is one, while transformers holds the
development environment at 0.2x. So the tests that depend on the version run here too.
"""

import json
import sys
import tempfile
from pathlib import Path

from scratch import ROOT, UV, environment, output_of, run

VERSION_SENSITIVE = [
    "tokenizer",
    "vocabulary",
    "training/test_methods.py",
    "adaptation/test_extending.py",
]


def check(source, work):
    if source == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", work / "dist", ROOT)
        (requirement,) = (work / "dist").glob("*.whl")
    else:
        requirement = f"git+{ROOT.as_uri()}"
    commands = environment(work / "가상 환경", requirement, "pytest", "hypothesis")
    printed = output_of(
        commands / "korean-tok", "reproduce", "--offline", "-o", "결과 폴더", cwd=work
    )
    systems = json.loads((work / "결과 폴더/comparison.json").read_bytes())["systems"]
    assert systems[0]["vocab_size"] == 30_003 and "mecab-vocab" in printed, printed
    assert list((work / "가상 환경").glob("**/korean_tok/py.typed")), "py.typed is not shipped"
    version = output_of(commands / "python", "-c", "import tokenizers as t; print(t.__version__)")
    print(f"The {source} install runs reproduce, with tokenizers {version.strip()}.", flush=True)
    run(commands / "pytest", "-q", *(ROOT / "tests" / name for name in VERSION_SENSITIVE), cwd=work)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="한글 경로 ") as folder:
        check(sys.argv[1], Path(folder))
