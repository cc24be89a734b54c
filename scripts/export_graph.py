"""Export a model's ONNX graph with no weights in it: each tensor points into `model.safetensors`.

Users then run the publisher's own weights file on onnxruntime, with no torch. The offsets hold for
one revision only, which `wellkept/inference/catalog.py` pins. This makes an embedder's graph, and
`training/export.py` makes the judge's. Needs torch, transformers and onnx:

    python scripts/export_graph.py MODEL_FOLDER wellkept/inference/graphs/NAME.onnx.gz
"""

import gzip
import io
import json
import sys
from pathlib import Path

import onnx
import torch


class FirstOutput(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=ids, attention_mask=mask, token_type_ids=types)[0]


def trace(folder: Path) -> onnx.ModelProto:
    from transformers import AutoModel  # The judge's export does without it.

    model = FirstOutput(AutoModel.from_pretrained(folder, attn_implementation="eager")).eval()
    ids = torch.randint(5, 900, (2, 9))
    mask = torch.ones_like(ids)
    mask[1, -2:] = 0  # Without padding in the sample, the trace would leave the mask out.
    names, buffer = ["input_ids", "attention_mask", "token_type_ids"], io.BytesIO()
    torch.onnx.export(
        model,
        (ids, mask, torch.zeros_like(ids)),
        buffer,
        input_names=names,
        output_names=["output"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
        do_constant_folding=False,  # Folding would rename and transpose the tensors.
        opset_version=17,
        dynamo=False,
    )
    return onnx.load_from_string(buffer.getvalue())


def point_at_weights(model: onnx.ModelProto, weights: Path, published: dict[str, str]) -> None:
    """`published` maps the graph's names for tensors to the file's. Other tensors stay in the graph."""
    content = weights.read_bytes()
    body = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:body])
    for tensor in model.graph.initializer:
        if tensor.name not in published:
            continue
        start, end = header[published[tensor.name]]["data_offsets"]
        if content[body + start : body + end] != tensor.raw_data:
            raise ValueError(f"{tensor.name} differs from the weights file")
        onnx.external_data_helper.set_external_data(tensor, weights.name, body + start, end - start)
        tensor.ClearField("raw_data")
    for node in model.graph.node:
        node.ClearField("doc_string")  # Holds stack traces with local paths.


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    exported = trace(source)
    names = {tensor.name: tensor.name.removeprefix("model.") for tensor in exported.graph.initializer}
    point_at_weights(exported, source / "model.safetensors", names)
    target.write_bytes(gzip.compress(exported.SerializeToString(), mtime=0))
