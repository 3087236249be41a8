"""`probe --task search`: its terms, its ranking and its figures."""

import json
import math
import unicodedata
from collections import Counter

import numpy as np
import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.evaluation.system_loading import load_systems
from korean_tok.evaluation.tasks import search, terms
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.support.options import parse_options


def probe(systems, pairs, tmp_path, **options):
    lines = [json.dumps({"query": query, "passage": passage}) for query, passage in pairs]
    data = write(tmp_path / "pairs.jsonl", "\n".join(lines))
    return kt.probe(systems, task="search", data=data, **options).to_dict()


def cut(system, text, **options):
    """The terms of a text, under each row that a system gives."""
    settings = parse_options(ProbeOptions, {})
    systems = load_systems(system, settings.mecab, settings.read_options)
    extractors = terms.make_extractors(systems, [text], TaskOptions(**options))
    return [next(extractor.extract_all([text])) for extractor in extractors]


PASSAGES = ["학교 학교 친구", "학교", "친구 바다", "바다 하늘"]


def test_scores_worked_by_hand():
    # There are 4 passages, of 2 terms on average. 학교 and 친구 are each in two, so each has
    # the idf ln(1 + (4 - 2 + 0.5) / (2 + 0.5)) = ln 2. A term that occurs f times in a passage of n
    # terms adds its idf times f / (f + 1.5 * (0.25 + 0.75 * n / 2)).
    index = search._Index(terms.BASELINES[0], PASSAGES)
    school = np.log(2) * np.array([2 / (2 + 2.0625), 1 / (1 + 0.9375), 0, 0])
    friend = np.log(2) * np.array([1 / (1 + 2.0625), 0, 1 / (1 + 1.5), 0])
    assert index.score_passages(["학교"]) == pytest.approx(school)
    assert index.score_passages(["학교", "친구", "학교", "구름"]) == pytest.approx(
        2 * school + friend
    )
    assert (index.describe()["terms"], index.describe()["postings"]) == (4, 7)


def test_figures_worked_by_hand(tmp_path):
    pairs = [
        ("학교", PASSAGES[0]),  # second, as the passage that is only 학교 is shorter
        ("학교 학교", PASSAGES[1]),  # first
        ("바다", PASSAGES[2]),  # second, since it ties with the last passage
        ("구름", PASSAGES[3]),  # fourth, since all four tie at zero
    ]
    result = probe({"split": str.split}, pairs, tmp_path)
    (system,) = result["systems"]
    assert system["ndcg_at_10"] == pytest.approx((2 / math.log2(3) + 1 + 1 / math.log2(5)) / 4)
    assert (system["recall_at_1"], system["recall_at_10"]) == (0.25, 1)
    assert [baseline["name"] for baseline in result["baselines"]] == ["words", "syllable pairs"]
    assert result["baselines"][0]["p_values"]["ndcg_at_10"] == 1


def test_several_right_passages_of_graded_relevance():
    scores = np.array([5, 5, 5, 9, *[1] * 8, 0])
    answers = {0: 2, 1: 1, 12: 1}
    ranked = search._rank_relevant(scores, answers)
    assert ranked == [(1, 3), (0, 4), (12, 13)]
    ideal = 2 + 1 / math.log2(3) + 1 / 2
    expected = [(1 / 2 + 2 / math.log2(5)) / ideal, 0, 2 / 3]
    assert search._score_query(ranked, answers) == pytest.approx(expected)


def score_plainly(query, passage, passages):
    average_length = sum(map(len, passages)) / len(passages)
    total = 0
    for term in query:
        holding = sum(term in other for other in passages)
        idf = math.log(1 + (len(passages) - holding + 0.5) / (holding + 0.5))
        count = Counter(passage)[term]
        total += idf * count / (count + 1.5 * (0.25 + 0.75 * len(passage) / average_length))
    return round(total, 9)


def test_the_figures_equal_a_plain_bm25s_in_any_order(tmp_path):
    generator = np.random.default_rng(0)

    def draw_text(longest):
        return "".join(generator.choice(list("가나다라마바"), generator.integers(1, longest)))

    passages = list(dict.fromkeys(draw_text(7) for _ in range(60)))
    pairs = list({draw_text(5): generator.choice(passages) for _ in range(200)}.items())
    pairs += [("", passage) for passage in passages]
    ranks = []
    for query, right in pairs[: -len(passages)]:
        scores = {passage: score_plainly(query, passage, passages) for passage in passages}
        ranks.append(sum(score >= scores[right] for score in scores.values()))
    ndcg = np.mean([1 / math.log2(1 + rank) if rank <= 10 else 0 for rank in ranks])

    results = [probe({"letters": list}, order, tmp_path) for order in (pairs, pairs[::-1])]
    assert results[0]["signature"] == results[1]["signature"]
    intervals = [result["systems"][0]["intervals"]["ndcg_at_10"] for result in results]
    assert intervals[0] == pytest.approx(intervals[1])
    for result in results:
        assert result["systems"][0]["ndcg_at_10"] == pytest.approx(ndcg)
        assert result["systems"][0]["recall_at_10"] == np.mean(np.array(ranks) <= 10)


def test_the_queries_of_one_passage_are_resampled_together(tmp_path):
    def measure_interval(copies):
        pairs = [
            (f"{text if number % 2 else '?'} {number}x{copy}", text)
            for number, text in enumerate(SAMPLE)
            for copy in range(copies)
        ]
        return probe(str.split, pairs, tmp_path)["systems"][0]["intervals"]["ndcg_at_10"]

    assert measure_interval(5) == pytest.approx(measure_interval(1))


def test_a_term_has_no_whitespace_and_part_of_a_character_matches_only_itself():
    tokenizer = kt.train(texts=["학교 학교 학교"], method="bpe", vocab_size=269)
    assert tokenizer.tokenize("학교 학교\n").tokens[:2] == ["학교", "␣학교"]
    assert cut(tokenizer, "학교 학교\n") == [["학교", "학교"]]
    (parts,) = cut(tokenizer, "뷁")
    assert [part.strip() for part in parts] == ["<0xEB>", "<0xB7>", "<0x81>"]
    assert "<0xEB>" not in parts


def test_with_a_prefix_space_the_first_word_is_cut_like_the_others():
    tokenizer = kt.train(texts=["가 학교 학교 학교"], method="bpe", vocab_size=269)
    plain, spaced = cut(tokenizer, "학교 학교", prefix_space=True)
    assert len(plain) > 2
    assert spaced == ["학교", "학교"]
    with pytest.raises(kt.InputError, match="applies only to tokenizers"):
        cut("mecab", "학교", prefix_space=True)


def test_a_function_may_return_any_pieces():
    assert cut(lambda text: ["가다", "학교", "학교"], "학교에 갔다") == [["가다", "학교", "학교"]]
    assert cut(lambda text: ["▁학교", "##에"], "학교에") == [["학교", "에"]]
    assert list(terms.SYLLABLE_PAIRS.extract(["학교에 가"])) == [["학교", "교에", "가"]]


def test_content_morphemes_are_a_row_of_their_own():
    every, content = cut("mecab", "학생들이 KTX로 학교에 갔다.", content_morphemes=True)
    assert every == ["학생", "들", "이", "KTX", "로", "학교", "에", "갔", "다", "."]
    assert content == ["학생", "KTX", "학교", "가"]
    kaist = cut(lambda text: [("학교", "ncn"), ("에", "jca")], "학교에", content_morphemes=True)
    assert kaist == [["학교", "에"], ["학교"]]


@pytest.mark.parametrize(
    ("system", "message"),
    [(str.split, "a system that gives tags"), (lambda text: [(text, "ADP")], "such as ADP")],
)
def test_content_morphemes_need_tags_that_we_know(system, message):
    with pytest.raises(kt.InputError, match=message):
        cut(system, "에서", content_morphemes=True)


@pytest.mark.parametrize("task", ["search", "classify"])
def test_a_system_with_no_terms_is_refused(task, tmp_path):
    rows = [f"{text}\t{text}\t{number % 2}" for number, text in enumerate(SAMPLE)]
    data = write(tmp_path / "a.tsv", "\n".join(["text\tquery\tlabel", *rows]))
    with pytest.raises(kt.InputError, match="blank gives no terms"):
        kt.probe({"blank": lambda text: [" "]}, task=task, data=data)


def test_the_widest_gaps_are_shown_with_their_terms(tmp_path):
    long_passage = f"{'하늘 ' * 40}친구가 왔다 {'구름 ' * 40}"
    pairs = [("친구를", long_passage), ("바다", "바다"), ("", "산")]
    differences = probe({"mecab": "mecab", "split": str.split}, pairs, tmp_path)["differences"]
    assert (differences["names"], differences["wins"]) == (["mecab", "split"], [1, 0])
    (example,) = differences["queries"]
    mecab, split = example["systems"]
    assert (mecab["rank"], mecab["query_terms"], mecab["shared_terms"]) == (
        1,
        ["친구", "를"],
        ["친구"],
    )
    assert (split["rank"], split["shared_terms"]) == (3, [])
    assert "친구가" in split["excerpt_terms"] and len(split["excerpt_terms"]) == 16


def test_an_example_gives_the_ranks_of_the_passage_that_it_shows(tmp_path):
    pairs = [("바다", "바다"), ("바다", "바다가 푸르다"), ("", "산"), ("", "섬")]
    (example,) = probe({"letters": list, "split": str.split}, pairs, tmp_path)["differences"][
        "queries"
    ]
    assert example["passage"] == "바다가 푸르다"  # both rank the other relevant passage first
    assert [system["rank"] for system in example["systems"]] == [2, 4]


@pytest.mark.parametrize(
    ("systems", "rival"),
    [({"mecab": "mecab"}, "syllable pairs"), ({"mecab": "mecab", "words": str.split}, "words")],
)
def test_the_examples_pass_over_the_row_of_content_morphemes(systems, rival, tmp_path):
    result = probe(systems, [(text, text) for text in SAMPLE], tmp_path, content_morphemes=True)
    assert result["differences"]["names"] == ["mecab", rival]
    assert "words (baseline) do equally well" not in kt.Probe(result).to_text(width=999)


def test_many_queries_for_few_passages_are_few_test_cases(tmp_path):
    pairs = [(f"질문 {number}", SAMPLE[number % 20]) for number in range(150)]
    assert "few passages that have a query (20)" in probe(str.split, pairs, tmp_path)["notes"][0]


def test_the_notes_say_what_was_left_out_of_the_data(tmp_path):
    rows = ["학교,학교,1", "바다,바다,0", "하늘,,1", f"{unicodedata.normalize('NFD', '산')},산,1"]
    data = write(tmp_path / "a.csv", "\n".join(["query,passage,score", *rows]))
    result = kt.probe(str.split, task="search", data=data, label_field="score", skip_bad=True)
    notes = " ".join(result.to_dict()["notes"])
    assert "no passage is judged relevant to them: 1." in notes
    assert "Skipped 1 bad record" in notes
    assert "a.csv has Hangul that is stored as separate letters" in notes


def test_the_figures_on_klue_nli(data):
    result = kt.probe(
        ["koalpaca", "mecab"],
        task="search",
        data=data / "tasks/klue-nli-v1.1_dev.json",
        query_field="hypothesis",
        passage_field="premise",
    ).to_dict()
    assert (result["queries"], result["passages"]) == (3000, 1000)
    figures = [row["ndcg_at_10"] for row in result["systems"] + result["baselines"]]
    assert figures == pytest.approx([0.886, 0.941, 0.762, 0.951], abs=0.001)
    assert result["leaders"] == ["mecab"]
