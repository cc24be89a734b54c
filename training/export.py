"""Export the judge's graph and its reference outputs: python -m training.export

The graph holds no weights. Its tensors point into the publisher's `model.safetensors`, and an adapter is
one of its inputs, so that inference and both readers share one copy of the model.
"""

import gzip
import io
import json
from pathlib import Path

import onnx
import torch
from torch import Tensor

from scripts.export_graph import point_at_weights
from training.base import model_files, pair_ids, text_ids
from training.deberta import Deberta
from training.train import WEIGHTS, head_logits, load_weights
from wellkept.inference.catalog import JUDGE
from wellkept.inference.passage import passage

GRAPH = WEIGHTS.parent / "graphs" / f"{JUDGE.graph}.gz"
REFERENCE = Path(__file__).parent / "data" / "reference.json"


class Adaptable(torch.nn.Module):
    def __init__(self, base: Deberta, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = base, names

    def forward(self, words: Tensor, *adapter: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.model.read(
            words, dict(zip(self.names, adapter, strict=True)), self.model.positions(), None
        )
        return self.model.inference_logits(hidden), hidden


def export_graph(base: Deberta, weights_file: Path) -> None:
    adapter, buffer = base.new_adapter(rank=2), io.BytesIO()
    ranks = {name: {int(name.endswith("_down")): "rank"} for name in adapter}
    torch.onnx.export(
        Adaptable(base, list(adapter)).eval(),
        (base.word_vectors(torch.arange(5, 14)[None]), *adapter.values()),
        buffer,
        input_names=["words", *adapter],
        output_names=["inference", "tokens"],
        dynamic_axes={"words": {1: "length"}, "tokens": {1: "length"}} | ranks,
        do_constant_folding=False,  # Folding would rename and transpose the tensors.
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load_from_string(buffer.getvalue())
    published = {f"model.{Deberta.buffer_name(name)}": name for name in base.published_names}
    point_at_weights(exported, weights_file, published)
    GRAPH.write_bytes(gzip.compress(exported.SerializeToString(), mtime=0))


def refresh_reference(base: Deberta) -> None:
    """What torch makes of the reference texts. The tests hold the ONNX path to it."""
    reference, positions = json.loads(REFERENCE.read_text("utf-8")), base.positions()
    change, keeping = load_weights(WEIGHTS / "change.npz"), load_weights(WEIGHTS / "keeping.npz")
    for row in reference["outdates"]:
        hidden = base(torch.tensor([pair_ids(row["older"], row["newer"])]), change, positions, None)[0]
        row["probability"] = round(head_logits(hidden[0], change).softmax(0)[1].item(), 5)
    for row in reference["lasting"]:
        read = passage(row["message"], text_ids)
        hidden = base(torch.tensor([read.ids]), keeping, positions, None)[0]
        pooled = torch.stack([hidden[clause.tokens].mean(0) for clause in read.clauses])
        row["probability"] = round(1 - head_logits(pooled, keeping).softmax(1)[:, 0].min().item(), 5)
    REFERENCE.write_text(json.dumps(reference, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    folder = model_files().folder
    deberta = Deberta(folder)
    export_graph(deberta, folder / "model.safetensors")
    refresh_reference(deberta)
