"""Checking an adapted model before it is handed over, by opening it in transformers.

No list of special architectures is ever complete, so these look at the outcome. Each check compares
the written folder with the original. If transformers cannot open the original either, the check
cannot run, and that is reported. If it can, and the two differ, the model is refused.
"""

from typing import Any

from korean_tok.adaptation import transformers_model
from korean_tok.adaptation.adapted_model import AdaptedModel
from korean_tok.adaptation.transformers_model import CannotRunError
from korean_tok.adaptation.verify.config_check import check_config_ids
from korean_tok.adaptation.verify.failure import CheckFailedError
from korean_tok.adaptation.verify.output_check import check_outputs
from korean_tok.adaptation.verify.tokenizer_check import check_tokenizer
from korean_tok.support import progress
from korean_tok.support.errors import InputError

# Each returns a clause that says what it found, or raises CheckFailedError or CannotRunError.
_CHECKS = {"tokenizer": check_tokenizer, "config_ids": check_config_ids, "outputs": check_outputs}


def _describe(name: str, passed: bool | None, detail: str) -> dict[str, Any]:
    return {"name": name, "passed": passed, "detail": detail}


def skip_checks(reason: str) -> list[dict[str, Any]]:
    """Return the record of checks that did not run. Their `passed` is None."""
    return [_describe(name, None, reason) for name in _CHECKS]


def run_checks(adapted: AdaptedModel) -> list[dict[str, Any]]:
    """Run every check that can run, and return their record. One that fails raises `InputError`."""
    try:
        transformers_model.load_original_config(adapted.original)
    except CannotRunError as error:
        progress.log.warning("The adapted model could not be checked, as %s.", error)
        return skip_checks(str(error))

    results = []
    with progress.track_stage("Checking the model", len(_CHECKS)) as advance:
        for name, check in _CHECKS.items():
            try:
                results.append(_describe(name, True, check(adapted)))
            except CannotRunError as error:
                progress.log.warning("The check %s could not run, as %s.", name, error)
                results.append(_describe(name, None, str(error)))
            except CheckFailedError as error:
                raise InputError(
                    f"{adapted.original.name} with {adapted.new.name} failed the check {name}, so "
                    f"nothing was written: {error}"
                ) from error
            advance(1)
    return results
