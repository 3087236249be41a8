"""A comparison's signature: one line that names what its figures rest on."""

from collections.abc import Sequence

from korean_tok.analysis.analyser import NONE, Analyser
from korean_tok.analysis.analysers import OTHER_ANALYSERS
from korean_tok.analysis.kiwi import Kiwi
from korean_tok.analysis.konlpy.tagger import Konlpy
from korean_tok.analysis.tag_sets import IN_COMMON_SET
from korean_tok.analysis.treebank import GOLD
from korean_tok.corpus import sampling
from korean_tok.evaluation import noise, statistics
from korean_tok.evaluation.extras import Extras
from korean_tok.evaluation.results import ScoredGold
from korean_tok.evaluation.system import System
from korean_tok.evaluation.text_pass import TextPass
from korean_tok.evaluation.text_scores import RENYI_ALPHA

METRICS_VERSION = 2  # raise it when the definition of a figure changes


def _name_other_segmenter(system: System) -> str | None:
    """Return a name such as `kiwi-VERSION` if the system is that analyser, or learnt from it."""
    identity = None
    if isinstance(system.analyser, Kiwi | Konlpy):
        identity = system.analyser.identity()._asdict()
    elif system.tokenizer:
        identity = system.tokenizer.record.get("corpus")
    if not isinstance(identity, dict) or identity.get("analyser") not in (*OTHER_ANALYSERS, GOLD):
        return None
    return f"{identity['analyser']}-{identity.get('dictionary')}".removesuffix(f"-{NONE}")


def make_signature(
    text: TextPass,
    scored_golds: Sequence[ScoredGold],
    mecab: Analyser,
    systems: Sequence[System],
    extras: Extras,
) -> str:
    """Return the signature. Figures that share one can be compared."""
    parts = {
        "metrics": METRICS_VERSION,
        "text": text.text_hash,
        "gold": "+".join(scored.scorer.gold.hash_content() for scored in scored_golds),
        **mecab.identity()._asdict(),
        "resamples": statistics.RESAMPLES,
        "renyi": RENYI_ALPHA,
    }
    # Which tags are compared depends on all the systems, so a system's figure may too.
    in_common_set = [
        scored.scorer.gold.name
        for scored in scored_golds
        if any(score.morphemes.tags_compared == IN_COMMON_SET for score in scored.scores)
    ]
    if in_common_set:
        parts["common-tags"] = "+".join(in_common_set)
    segmenters = {name for name in map(_name_other_segmenter, systems) if name}
    if segmenters:
        parts["segmenters"] = "+".join(sorted(segmenters))
    if extras.pairs:
        parts["parallel"] = sampling.hash_texts(["\t".join(pair) for pair in extras.pairs], "0")
    if extras.noise:
        parts["noise"] = f"v{noise.VERSION}-rate{extras.noise.rate:g}-seed{extras.noise.seed}"
    return "|".join(f"{key}:{value}" for key, value in parts.items())
