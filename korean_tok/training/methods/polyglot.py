"""`polyglot`: the recipe of polyglot-ko's tokenizer, from counts to 30,003 tokens.

It is byte-level BPE, as in GPT-2, with one change: the training text is first cut into morphemes
by MeCab. No merge is learnt across a cut, so the vocabulary gets 학교 and 에, and spends no slots
on 학교에, 학교는, 학교를 and so on.

MeCab is used in training only, and is not the source of the vocabulary. The tokens are whatever
BPE builds inside morphemes, and the result is an ordinary `tokenizer.json`. When that encodes, it
cuts the text by GPT-2's pattern alone, and replays the merges in order. So a merge can still cross
a boundary: 길이 (length) is one morpheme and becomes a token, which then also swallows 길 + 이
(the road). The methods of `scored_bpe` take that into account.

The comments in `train_polyglot` follow a corpus of three words, where ␣ is a space.
"""

from collections.abc import Sequence

from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.methods import bpe
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.training_data import TrainingData


def train_polyglot(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    # 1. Start from the counts. MeCab has already run, and the corpus is now its distinct words,
    #    each with the space before it, its morpheme boundaries and its count:
    #
    #        ␣학교|에 ×5     ␣학교|는 ×3     ␣집|에 ×2
    words = data.words

    # 2. Cut the words at the boundaries, and add up equal morphemes. A word's first morpheme keeps
    #    the space, so ␣학교 and 학교 would be two different rows:
    #
    #        ␣학교 ×8     에 ×7     는 ×3     ␣집 ×2
    morphemes = words.count_morphemes()

    # 3. Cut again by the split pattern, GPT-2's by default, which parts letters from digits and
    #    punctuation. The tokenizer will cut there too, so a token across such a place would never
    #    be used. Our four rows stay as they are.
    pattern = bpe.build_pattern(options)
    chunks = splitting.pre_tokenize(morphemes, pattern).sum_duplicates()

    # 4. Learn BPE inside those chunks. The first 256 tokens are the bytes, so any text can be
    #    encoded. A syllable is three bytes. Each step merges the commonest pair of neighbours:
    #
    #        merges 1 to 6     seen 8 times     join the seven bytes of ␣학교
    #        merges 7 and 8    seen 7 times     join the three bytes of 에
    #        merges 9 and 10   seen 3 times     join those of 는
    #        merges 11 to 13   seen 2 times     join those of ␣집
    #
    #    Plain BPE would make ␣학교에 with its ninth merge. Here that pair is never seen.
    #
    # 5. Stop when the vocabulary is full, and number the tokens as polyglot-ko does. Each merge
    #    makes one token, so the default size of 30,003 takes 29,740 merges:
    #
    #        ids 0 to 3            <|unused0|> <|unused1|> <|endoftext|> <|sep|>
    #        ids 4 to 259          the 256 bytes
    #        ids 260 to 29999      the merged tokens, in the order that they were learnt
    #        ids 30000 to 30002    <|acc|> <|tel|> <|rrn|>
    #
    #    Our three words run out of pairs after 13 merges, so they can fill only 276 ids.
    return bpe.train_on_chunks(chunks, pattern, options, layout, sizes)
