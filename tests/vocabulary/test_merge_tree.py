import korean_tok as kt
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.tiktoken_file import convert_ranks
from korean_tok.vocabulary.merge_tree import MergeTrees, Node

A, B, C, D = b"abcd"


def build_from_ranks(*tokens):
    """The 256 bytes come first, so `tokens` get the ids from 256 on."""
    all_tokens = [*(bytes([byte]) for byte in range(256)), *tokens]
    ranks = {token: rank for rank, token in enumerate(all_tokens)}
    return StockTokenizer(convert_ranks(ranks, ".+", {}), "ranks")


def test_of_several_merges_for_a_token_it_takes_the_one_that_is_used():
    tokenizer = build_from_ranks(b"ab", b"bc", b"abc")
    assert tokenizer.merges()[258] == (A, 257)  # the first that is listed
    ab = Node(256, (Node(A), Node(B)), step=1)
    assert MergeTrees(tokenizer).build(258) == [Node(258, (ab, Node(C)), step=2)]

    (row,) = kt.vocab(tokenizer, search="abc")
    assert (row.left, row.right) == ("ab", "c")


def test_merges_that_never_reach_the_token_leave_several_trees():
    trees = MergeTrees(build_from_ranks(b"bc", b"ab", b"cd", b"abcd"))
    assert [tree.token_id for tree in trees.build(259)] == [A, 256, D]
    assert trees.find_parents(259) is None


def test_a_token_that_no_merge_makes_is_a_leaf(small):
    assert MergeTrees(small).build(2) == [Node(2)]
    assert MergeTrees(small).find_parents(2) is None


def test_every_learnt_token_has_its_own_merge_at_the_root(small):
    trees = MergeTrees(small)
    merges = small.merges()
    assert len(merges) > 500
    assert {token_id: trees.find_parents(token_id) for token_id in merges} == merges
