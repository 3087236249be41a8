from korean_tok.report.findings import findings


def test_each_sentence_has_its_own_systems_figures():
    def system(name, tokens, oov, f1):
        text = {"tokens": tokens, "bytes_per_token": 4500 / tokens, "oov_rate": oov}
        return {
            "name": name,
            "text": text | {"broken_syllable_rate": oov / 2},
            "gold": {"g": {"f1": f1}},
        }

    systems = [
        system("polyglot", 1000, 0.01, 0.8),
        system("mecab+polyglot", 1050, 0.02, 0.9),
        system("mecab-vocab", 1200, 0.2, 0.7),
        system("koalpaca", 3000, 0.6, 0.3),
        system("polyglot-ko", 900, 0.04, 0.85),
    ]
    first, vocab, llama, released, _ = findings(
        {"systems": systems, "gold_sets": {"g": {"by_mecab": False}}}
    )
    assert "4.50 bytes" in first and "is 0.800" in first and "F1 0.900, with 5.0% more" in first
    assert "20.0% more" in vocab and "20.0% of the characters" in vocab and "against 1.0%" in vocab
    assert "3.0 times as many" in llama and "breaks 30.0%" in llama
    assert "10.0% fewer" in released and "F1 0.850" in released
