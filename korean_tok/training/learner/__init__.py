"""The two learners. They work on arrays, and know nothing of files, formats or options.

The merge learner serves the BPE methods and WordPiece:

    merging.py       BPE in plain terms, and the class that callers use
    merge_loops.py   the arrays that hold the text, and the compiled loop that merges a pair
    pair_heap.py     the priority queue that finds the best pair

The Unigram learner serves the method `fitted`:

    candidates.py    which substrings may become pieces
    lattice.py       the cheapest way to cut a word (Viterbi), and what each piece saves
    perceptron.py    fitting the pieces' costs, so that a stock Unigram cuts well
    fitting.py       the rounds that choose the pieces, and then their costs

numba compiles the functions marked `@jit` in every fresh install. Array-wide numpy calls are slow
to compile, so such work is left to the plain Python around them.
"""
