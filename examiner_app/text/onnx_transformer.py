"""The transformer on a CPU, without torch, whose import takes seconds and half a gigabyte."""

from collections.abc import Sequence

import numpy as np
import onnxruntime

from examiner_app.domain.arrays import Floats, Ints
from examiner_app.text.stored_transformer import StoredTransformer


class OnnxTransformer:
    def __init__(self, stored: StoredTransformer) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Idle threads would spin, and take the cores from the other views.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(stored.onnx, options, ["CPUExecutionProvider"])
        self._embeddings = next(
            table
            for name, table in stored.matrices.items()
            if name.endswith("word_embeddings.weight")
        )

    def read(self, texts: Sequence[Ints], labels: Floats, parents: Floats) -> tuple[Floats, Floats]:
        """One text at a time: the 8-bit scales are taken over all of the input, so in a batch a
        patent's scores would depend on the others."""
        outputs = [
            self._session.run(
                None,
                {
                    "embedded": self._embeddings[tokens[None]],
                    "labels": own[None],
                    "parents": above[None],
                },
            )
            for tokens, own, above in zip(texts, labels, parents, strict=True)
        ]
        vectors, additions = map(np.concatenate, zip(*outputs, strict=True))
        return vectors, additions
