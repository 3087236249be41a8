"""Record how the real Llama tokenizer cuts the sample in the package.

    python scripts/record_llama_tokens.py

Run it after any change to the sample. `reproduce` uses the record where it cannot download Llama.
"""

import json

import korean_tok as kt
from korean_tok.support.shipped import LLAMA_TOKENS, read_sample_lines


def make_record():
    llama = kt.load("koalpaca")
    tokens_by_text = {}
    for line in read_sample_lines():
        # The cuts are also scored against MeCab's, on each line without its indentation.
        for text in (line, line.strip()):
            tokens_by_text[text] = " ".join(llama.tokens[index].raw for index in llama.encode(text))
    return {"vocab_size": llama.vocab_size, "tokens": tokens_by_text}


if __name__ == "__main__":
    LLAMA_TOKENS.write_text(json.dumps(make_record(), ensure_ascii=False, indent=1) + "\n", "utf-8")
