"""The probe's transformer, and its conversion to a stock GPT-NeoX that computes the same function.

It is a decoder with rotary positions and squared ReLU, in a form that learns quickly from little
text:

- One embedding table serves both the input and the output, and is normalised on the way in.
- The output has a fixed bias, which is the logarithm of each token's frequency.
- Each layer that writes to the residual stream starts at zero, and so does the head. So the
  untrained model already predicts the tokens' frequencies.

Checkpoints store the weights under the names of the attributes here.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from korean_tok.evaluation.probes.probe_options import TransformerShape

_NORM_EPSILON = 1e-5
_ROTARY_BASE = 10_000
_EMBEDDING_STD = 0.02
_MLP_RATIO = 4  # the width inside a feed-forward layer, over the model's width


def _normalise(states: Tensor) -> Tensor:
    """Apply a layer norm that has no learnt scale or bias."""
    return functional.layer_norm(states, states.shape[-1:], eps=_NORM_EPSILON)


def _make_linear(in_width: int, out_width: int, *, start_at_zero: bool = False) -> nn.Linear:
    layer = nn.Linear(in_width, out_width, bias=False)
    nn.init.normal_(layer.weight, std=0 if start_at_zero else in_width**-0.5)
    return layer


def _make_rotary_tables(shape: TransformerShape) -> tuple[Tensor, Tensor]:
    """Return the `cos` and `sin` that `_rotate` takes, with a row for each position."""
    frequencies = _ROTARY_BASE ** -(torch.arange(0, shape.head_width, 2) / shape.head_width)
    angles = torch.outer(torch.arange(shape.context), frequencies)
    cos = torch.cat([angles.cos(), angles.cos()], -1)
    sin = torch.cat([-angles.sin(), angles.sin()], -1)
    return cos, sin


def _rotate(vectors: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Apply rotary positions: each value turns with its partner in the vector's other half.

    Rolling by half the width swaps the halves, and `sin` has the rotation's minus sign built in.
    """
    half_width = vectors.shape[-1] // 2
    return vectors * cos + vectors.roll(half_width, -1) * sin


class _Block(nn.Module):
    """Causal self-attention and then a feed-forward layer. The layers have GPT-NeoX's names."""

    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        width = shape.width
        self.head_width = shape.head_width
        self.query_key_value = _make_linear(width, 3 * width)
        self.dense = _make_linear(width, width, start_at_zero=True)
        self.dense_h_to_4h = _make_linear(width, _MLP_RATIO * width)
        self.dense_4h_to_h = _make_linear(_MLP_RATIO * width, width, start_at_zero=True)

    def forward(self, states: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        projected = self.query_key_value(_normalise(states))
        by_head = projected.unflatten(-1, (-1, 3, self.head_width))
        # From [window, position, head, 3, width] to three of [window, head, position, width].
        query, key, value = by_head.permute(3, 0, 2, 1, 4)
        query = _rotate(query, cos, sin)
        key = _rotate(key, cos, sin)
        attended = functional.scaled_dot_product_attention(
            query.to(value.dtype), key.to(value.dtype), value, is_causal=True
        )
        states = states + self.dense(attended.transpose(1, 2).flatten(2))

        hidden = functional.relu(self.dense_h_to_4h(_normalise(states)))
        output: Tensor = states + self.dense_4h_to_h(hidden * hidden)
        return output


class Network(nn.Module):
    """The transformer. `token_counts` says how often each token occurs in the training text."""

    bias: Tensor
    cos: Tensor
    sin: Tensor

    def __init__(self, shape: TransformerShape, token_counts: Tensor) -> None:
        super().__init__()
        self.shape = shape
        self.table = nn.Parameter(_EMBEDDING_STD * torch.randn(len(token_counts), shape.width))
        self.blocks = nn.ModuleList(_Block(shape) for _ in range(shape.layers))
        self.head = _make_linear(shape.width, shape.width, start_at_zero=True)

        cos, sin = _make_rotary_tables(shape)
        self.register_buffer("bias", (token_counts / token_counts.sum()).log().float())
        self.register_buffer("cos", cos)
        self.register_buffer("sin", sin)

    def list_hidden_matrices(self) -> list[Tensor]:
        """Return every parameter but the embedding table."""
        return [*self.blocks.parameters(), self.head.weight]

    def forward(self, embeddings: Tensor) -> Tensor:
        """Return a state for each position, from the table's rows for some windows of tokens.

        `embeddings` is `[windows, context, width]`, and the result `[windows * context, width]`.
        A token's logit is a state's dot product with its row of the table, plus its bias.
        """
        states = _normalise(embeddings)
        for block in self.blocks:
            states = block(states, self.cos, self.sin)
        output: Tensor = self.head(_normalise(states))
        return output.flatten(0, 1)

    def compute_logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.table, self.bias)

    def make_gpt_neox_config(self) -> dict[str, Any]:
        shape = self.shape
        return {
            "architectures": ["GPTNeoXForCausalLM"],
            "model_type": "gpt_neox",
            "vocab_size": len(self.table),
            "hidden_size": shape.width,
            "intermediate_size": _MLP_RATIO * shape.width,
            "num_hidden_layers": shape.layers,
            "num_attention_heads": shape.width // shape.head_width,
            "max_position_embeddings": shape.context,
            "hidden_act": "relu2",
            "layer_norm_eps": _NORM_EPSILON,
            "rotary_pct": 1.0,
            "rotary_emb_base": _ROTARY_BASE,
            "use_parallel_residual": False,
            "tie_word_embeddings": False,
        }

    @torch.no_grad()
    def make_gpt_neox_weights(self) -> dict[str, Tensor]:
        """Return the weights under GPT-NeoX's names, as copies on the CPU.

        GPT-NeoX has no output bias, so ours is folded into its output matrix. A normalised state
        sums to zero, so a constant added along a row of that matrix does not change their dot
        product. The last norm's own bias, which is set to ones, picks up the row's sum instead.
        So each row is shifted until its sum is its token's bias.
        """
        width = self.shape.width
        ones = torch.ones(width)
        output_rows = self.table @ self.head.weight
        centred_rows = output_rows - output_rows.mean(1, keepdim=True)
        weights = {
            "gpt_neox.embed_in.weight": _normalise(self.table),
            "gpt_neox.final_layer_norm.weight": ones,
            "gpt_neox.final_layer_norm.bias": ones,
            "embed_out.weight": centred_rows + self.bias[:, None] / width,
        }
        # The scales and biases that our blocks lack get values that do nothing.
        for number, block in enumerate(self.blocks):
            layer = f"gpt_neox.layers.{number}"
            for norm in ("input_layernorm", "post_attention_layernorm"):
                weights[f"{layer}.{norm}.weight"] = ones
                weights[f"{layer}.{norm}.bias"] = torch.zeros(width)
            for name, matrix in block.named_parameters():
                sublayer = "mlp" if "4h" in name else "attention"
                linear = f"{layer}.{sublayer}.{name.removesuffix('.weight')}"
                weights[f"{linear}.weight"] = matrix
                weights[f"{linear}.bias"] = torch.zeros(len(matrix))
        return {name: weight.cpu().clone() for name, weight in weights.items()}
