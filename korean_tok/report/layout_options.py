"""The options that lay out the tables of `compare` and `probe`."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

from korean_tok.support.errors import InputError
from korean_tok.support.options import option, split_at_commas


def find_names(wanted: str, names: Sequence[str]) -> list[str]:
    """Return the figure of this name, or else all that end with it: `f1` gives `klue.f1`."""
    if wanted in names:
        return [wanted]
    return [name for name in names if name.endswith(f".{wanted}")]


def _check_name(wanted: str, names: Sequence[str], flag: str) -> None:
    if find_names(wanted, names):
        return
    short_names = list(dict.fromkeys(name.rpartition(".")[2] for name in names))
    nearest = difflib.get_close_matches(str(wanted).lower(), [*short_names, *names], n=1)
    suggestion = f" Did you mean {nearest[0]}?" if nearest else ""
    raise InputError(
        f"{flag} names {wanted!r}, and this run has no such figure.{suggestion} Choose from: "
        f"{', '.join(short_names)}."
    )


@dataclass(frozen=True)
class LayoutOptions:
    HEADING = "Tables"

    sort: str | None = option(
        None,
        "FIGURE",
        "Order the rows by this figure, from the best value down, or else from the highest. Name "
        "it as in the JSON.",
    )
    columns: tuple[str, ...] = option(
        (),
        "FIGURE,…",
        "Show just these figures, in one table that takes the place of the main ones.",
        parse=split_at_commas,
    )

    def check_names(self, names: Sequence[str]) -> None:
        """Refuse a figure that is not among a run's. Call this before the work."""
        if self.sort:
            _check_name(self.sort, names, "--sort")
        for wanted in self.columns:
            _check_name(wanted, names, "--columns")
