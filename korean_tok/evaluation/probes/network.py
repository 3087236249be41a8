"""The probe's transformer, and the same function as a stock GPT-NeoX.

It is trained in a form that learns quickly from little text: one table serves both ends, its rows
are normalised on the way in, and each token's frequency is given as a bias on the way out.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from korean_tok.evaluation.probes.probe_options import Shape

_EPSILON = 1e-5
_ROTARY_BASE = 10_000


def _normalised(states: Tensor) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:], eps=_EPSILON)


def _linear(inputs: int, outputs: int, *, silent: bool = False) -> nn.Linear:
    """A silent layer starts at zero, so that the model starts as the tokens' frequencies."""
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=0 if silent else inputs**-0.5)
    return layer


class _Block(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.head_width, width = shape.head_width, shape.width
        self.query_key_value = _linear(width, 3 * width)
        self.dense = _linear(width, width, silent=True)
        self.dense_h_to_4h = _linear(width, 4 * width)
        self.dense_4h_to_h = _linear(4 * width, width, silent=True)

    def forward(self, states: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        heads = self.query_key_value(_normalised(states)).unflatten(-1, (-1, 3, self.head_width))
        query, key, value = heads.permute(3, 0, 2, 1, 4)
        query, key = (x * cos + x.roll(self.head_width // 2, -1) * sin for x in (query, key))
        attended = functional.scaled_dot_product_attention(
            query.to(value.dtype), key.to(value.dtype), value, is_causal=True
        )
        states = states + self.dense(attended.transpose(1, 2).flatten(2))
        hidden = functional.relu(self.dense_h_to_4h(_normalised(states)))
        output: Tensor = states + self.dense_4h_to_h(hidden * hidden)
        return output


class Network(nn.Module):
    bias: Tensor
    cos: Tensor
    sin: Tensor

    def __init__(self, shape: Shape, counts: Tensor) -> None:
        super().__init__()
        self.shape = shape
        self.table = nn.Parameter(0.02 * torch.randn(len(counts), shape.width))
        self.blocks = nn.ModuleList(_Block(shape) for _ in range(shape.layers))
        self.head = _linear(shape.width, shape.width, silent=True)
        speeds = _ROTARY_BASE ** -(torch.arange(0, shape.head_width, 2) / shape.head_width)
        angles = torch.outer(torch.arange(shape.context), speeds)
        self.register_buffer("bias", (counts / counts.sum()).log().float())
        self.register_buffer("cos", torch.cat([angles.cos(), angles.cos()], -1))
        self.register_buffer("sin", torch.cat([-angles.sin(), angles.sin()], -1))

    def matrices(self) -> list[Tensor]:
        return [*self.blocks.parameters(), self.head.weight]

    def forward(self, rows: Tensor) -> Tensor:
        """From the table's rows for some windows, to states that score rows by dot product."""
        states = _normalised(rows)
        for block in self.blocks:
            states = block(states, self.cos, self.sin)
        output: Tensor = self.head(_normalised(states))
        return output.flatten(0, 1)

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.table, self.bias)

    @torch.no_grad()
    def as_gpt_neox(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """A config and weights.

        GPT-NeoX has no output bias. But normalised states sum to zero, so a constant added along a
        row of the output matrix has no effect on them, and the last norm's own bias picks it up.
        """
        shape, ones = self.shape, torch.ones(self.shape.width)
        rows = self.table @ self.head.weight
        weights = {
            "gpt_neox.embed_in.weight": _normalised(self.table),
            "gpt_neox.final_layer_norm.weight": ones,
            "gpt_neox.final_layer_norm.bias": ones,
            "embed_out.weight": rows
            - rows.mean(1, keepdim=True)
            + self.bias[:, None] / shape.width,
        }
        for number, block in enumerate(self.blocks):
            layer = f"gpt_neox.layers.{number}"
            for name in ("input_layernorm", "post_attention_layernorm"):
                weights |= {f"{layer}.{name}.weight": ones, f"{layer}.{name}.bias": 0 * ones}
            for name, matrix in block.named_parameters():
                name = f"{layer}.{'mlp' if '4h' in name else 'attention'}.{name}"
                weights |= {name: matrix, name.replace("weight", "bias"): torch.zeros(len(matrix))}
        config = {
            "architectures": ["GPTNeoXForCausalLM"],
            "model_type": "gpt_neox",
            "vocab_size": len(self.table),
            "hidden_size": shape.width,
            "intermediate_size": 4 * shape.width,
            "num_hidden_layers": shape.layers,
            "num_attention_heads": shape.width // shape.head_width,
            "max_position_embeddings": shape.context,
            "hidden_act": "relu2",
            "layer_norm_eps": _EPSILON,
            "rotary_pct": 1.0,
            "rotary_emb_base": _ROTARY_BASE,
            "use_parallel_residual": False,
            "tie_word_embeddings": False,
        }
        return config, {name: weight.cpu().clone() for name, weight in weights.items()}
