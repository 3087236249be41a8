from support import make_byte_level

import korean_tok as kt
from korean_tok.vocabulary.merge_tree import MergeTrees, Node

A, B, C, D = b"abcd"


def test_of_several_merges_for_a_token_it_takes_the_one_that_is_used():
    tokenizer = make_byte_level(b"ab", b"bc", b"abc")
    assert tokenizer.merges()[258] == (A, 257)  # the first that is listed
    ab = Node(256, (Node(A), Node(B)), rank=0)
    assert MergeTrees(tokenizer).build(258) == [Node(258, (ab, Node(C)), rank=3)]

    (row,) = kt.vocab(tokenizer, search="abc")
    assert (row.left, row.right) == ("ab", "c")


def test_merges_that_never_reach_the_token_leave_several_trees():
    trees = MergeTrees(make_byte_level(b"bc", b"ab", b"cd", b"abcd"))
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


def test_a_pair_that_is_listed_twice_has_the_rank_that_encoding_gives_it():
    tokenizer = make_byte_level("ab", "bc", "abc")
    merges = [["a", "b"], ["b", "c"], ["a", "b"], ["a", "bc"]]
    tokenizer = tokenizer.with_model(merges=merges, ignore_merges=False)
    assert tokenizer.encode("abc") == [258]
    assert MergeTrees(tokenizer).find_parents(258) == (A, 257)
