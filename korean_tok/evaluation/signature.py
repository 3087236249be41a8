"""A comparison's signature: one line that names what its figures rest on."""

from collections.abc import Sequence

from korean_tok.analysis.analyser import NONE, Analyser
from korean_tok.analysis.analysers import OTHER_ANALYSERS
from korean_tok.analysis.tag_sets import IN_COMMON_SET
from korean_tok.analysis.treebank import GOLD
from korean_tok.corpus import sampling
from korean_tok.evaluation import noise, statistics
from korean_tok.evaluation.analysis_files import AnalysisFile
from korean_tok.evaluation.optional_measures import OptionalMeasures
from korean_tok.evaluation.results import ScoredGold
from korean_tok.evaluation.system import System
from korean_tok.evaluation.text_pass import TextPass
from korean_tok.evaluation.text_scores import RENYI_ALPHA

METRICS_VERSION = 2  # raise it when the definition of a figure changes


def _name_other_segmenter(system: System) -> str | None:
    """Return a name such as `kiwi-VERSION` if the system is that analyser, or learnt from it."""
    identity = None
    if system.analyser and not system.needs_mecab and not isinstance(system.analyser, AnalysisFile):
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
    measures: OptionalMeasures,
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
    if measures.pairs:
        parts["parallel"] = sampling.hash_texts(["\t".join(pair) for pair in measures.pairs], "0")
    if measures.noise:
        parts["noise"] = f"v{noise.VERSION}-rate{measures.noise.rate:g}-seed{measures.noise.seed}"
    return "|".join(f"{key}:{value}" for key, value in parts.items())
