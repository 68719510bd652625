"""Export the torch transformer for onnxruntime, with 8-bit products."""

import logging
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic

from examiner_app.text.stored_transformer import StoredTransformer
from examiner_app.text.transformer import PatentTransformer


class _OneText(torch.nn.Module):
    """The word embeddings stay outside, since the weights have them already."""

    def __init__(self, network: PatentTransformer) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, embedded: torch.Tensor, labels: torch.Tensor, parents: torch.Tensor
    ) -> object:
        return self.network(
            embedded, torch.ones(embedded.shape[:2], dtype=torch.bool), labels, parents
        )


def export_onnx(stored: StoredTransformer, file: Path) -> None:
    network = PatentTransformer.load(stored)
    network.backbone.set_attn_implementation("eager")
    widths = network.to_label_space.in_features, *[network.to_label_space.out_features] * 2
    example = tuple(torch.zeros(1, *shape) for shape in zip((9, 3, 3), widths, strict=True))
    logging.disable(logging.WARNING)  # both libraries give advice that does not apply
    try:
        with warnings.catch_warnings(action="ignore"):
            lengths = ({1: torch.export.Dim.DYNAMIC},) * 3
            program = torch.onnx.export(
                _OneText(network).eval(), example, dynamic_shapes=lengths, verbose=False
            )
        assert program
        model = program.model_proto
        del model.graph.value_info[:]
        for part in (model.graph, *model.graph.node, *model.graph.initializer, *model.graph.input):
            del part.metadata_props[:]  # stack traces, with this machine's paths
        # Without the reduced range, the products overflow on a CPU that lacks VNNI.
        quantize_dynamic(model, file, ["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
