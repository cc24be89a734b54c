"""DeBERTa-v3-xsmall over the publisher's frozen weights, with low-rank adapters as an argument.

It is written out here because the library's version projects all 512 relative positions on every
run, which costs more than reading a short note does. Training and the exported graph share it.
"""

import math
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

WIDTH, HEADS, LAYERS = 384, 6, 12
# The lowest layers stay as they are, which spares training a quarter of its backward pass.
FIRST_ADAPTED_LAYER = 3
_BUCKETS, _MAX_DISTANCE = 256, 512
_PROJECTIONS = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}

Adapter = Mapping[str, Tensor]
Positions = list[tuple[Tensor, Tensor]]


class Deberta(torch.nn.Module):
    def __init__(self, folder: Path, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = dropout
        published = load_file(folder / "model.safetensors")
        self.published_names = list(published)
        for name, tensor in published.items():
            self.register_buffer(self.buffer_name(name), tensor.clone())
        self.register_buffer("buckets", _buckets())

    @staticmethod
    def buffer_name(name: str) -> str:
        return name.removeprefix("deberta.").replace(".", "/")

    def weight(self, name: str) -> Tensor:
        return self.get_buffer(self.buffer_name(name))

    def new_adapter(self, rank: int) -> dict[str, Tensor]:
        """An adapter that changes nothing yet."""
        adapter = {}
        for layer in range(FIRST_ADAPTED_LAYER, LAYERS):
            for short, name in _PROJECTIONS.items():
                outputs, inputs = self.weight(f"encoder.layer.{layer}.{name}.weight").shape
                adapter[f"{short}{layer}_down"] = torch.randn(inputs, rank) / math.sqrt(inputs)
                adapter[f"{short}{layer}_up"] = torch.zeros(rank, outputs)
        return adapter

    def positions(self) -> Positions:
        """Each layer's keys and queries for the relative positions. No adapter or input alters them."""
        table = self._norm(self.weight("encoder.rel_embeddings.weight"), "encoder.LayerNorm")[None]
        return [
            (
                _split_heads(self._project(table, layer, "key", {})),
                _split_heads(self._project(table, layer, "query", {})),
            )
            for layer in range(LAYERS)
        ]

    def word_vectors(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.weight("embeddings.word_embeddings.weight"))

    def forward(self, ids: Tensor, adapter: Adapter, positions: Positions, padding: Tensor | None) -> Tensor:
        """One vector for each token. `padding` is true where a batch was filled up."""
        return self.read(self.word_vectors(ids), adapter, positions, padding)

    def read(self, words: Tensor, adapter: Adapter, positions: Positions, padding: Tensor | None) -> Tensor:
        hidden, length = self._norm(words, "embeddings.LayerNorm"), words.shape[1]
        distances = torch.arange(1 - length, length + 1)
        behind, ahead = self.buckets[_MAX_DISTANCE - distances], self.buckets[_MAX_DISTANCE + distances]
        for layer, (position_keys, position_queries) in enumerate(positions):
            query, key, value = (
                _split_heads(self._project(hidden, layer, name, adapter))
                for name in ("query", "key", "value")
            )
            to_position = query @ position_keys.index_select(2, behind).transpose(2, 3)
            from_position = key @ position_queries.index_select(2, ahead).transpose(2, 3)
            scores = query @ key.transpose(2, 3) + _by_token(to_position, length)
            scores = (scores + _by_token(from_position, length).transpose(2, 3)) / math.sqrt(
                3 * WIDTH / HEADS
            )
            if padding is not None:
                scores = scores.masked_fill(padding[:, None, None], -1e9)
            mixed = (scores.softmax(3) @ value).transpose(1, 2).reshape(-1, length, WIDTH)
            hidden = hidden + self._dropped(self._project(mixed, layer, "mix", adapter))
            hidden = self._norm(hidden, f"encoder.layer.{layer}.attention.output.LayerNorm")
            wide = functional.gelu(self._project(hidden, layer, "widen", adapter))
            hidden = hidden + self._dropped(self._project(wide, layer, "narrow", adapter))
            hidden = self._norm(hidden, f"encoder.layer.{layer}.output.LayerNorm")
        return hidden

    def inference_logits(self, hidden: Tensor) -> Tensor:
        """The publisher's head: contradiction, entailment and neutral."""
        return self._linear(functional.gelu(self._linear(hidden[:, 0], "pooler.dense")), "classifier")

    def _project(self, hidden: Tensor, layer: int, name: str, adapter: Adapter) -> Tensor:
        projected = self._linear(hidden, f"encoder.layer.{layer}.{_PROJECTIONS[name]}")
        if f"{name}{layer}_down" not in adapter:
            return projected
        return projected + hidden @ adapter[f"{name}{layer}_down"] @ adapter[f"{name}{layer}_up"]

    def _dropped(self, hidden: Tensor) -> Tensor:
        return functional.dropout(hidden, self.dropout) if self.dropout else hidden

    def _linear(self, hidden: Tensor, name: str) -> Tensor:
        return functional.linear(hidden, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"))

    def _norm(self, hidden: Tensor, name: str) -> Tensor:
        weight, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return functional.layer_norm(hidden, (WIDTH,), weight, bias, eps=1e-7)


def _buckets() -> Tensor:
    """The row of the position table for each distance: exact when near, logarithmic when far."""
    distances = torch.arange(-_MAX_DISTANCE, _MAX_DISTANCE + 1)
    near = _BUCKETS // 2
    growth = torch.log(distances.abs().clamp(min=near) / near) / math.log((_MAX_DISTANCE - 1) / near)
    far = (torch.ceil(growth * (near - 1)).long() + near) * distances.sign()
    return (torch.where(distances.abs() <= near, distances, far) + _BUCKETS).clamp(0, 2 * _BUCKETS - 1)


def _split_heads(hidden: Tensor) -> Tensor:
    return hidden.reshape(hidden.shape[0], -1, HEADS, WIDTH // HEADS).transpose(1, 2)


def _by_token(by_distance: Tensor, length: int) -> Tensor:
    """Columns by distance become columns by token. Rereading with shorter rows shifts each by one."""
    flat = by_distance.reshape(-1, HEADS, 2 * length * length)[:, :, length - 1 : -1]
    return flat.reshape(-1, HEADS, length, 2 * length - 1)[..., :length]
