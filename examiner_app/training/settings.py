"""What a user may choose about training."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The base model: a hub name or a folder."""
    width: int = 384
    words_epochs: float = 7.0
    words_runs: int = 3
    """How many times the words view is trained; the mean is kept."""
    graph_epochs: float = 4.0
    transformer_patents: int = 120_000
    """How many patents the transformer reads, the most trusted first; 0 leaves it out."""
    second_round_patents: int = 80_000
    """How many it then reads again. Changing this keeps the first round."""
    start_from: str = ""
    """A model's folder. Every part continues from it, and the transformer has no first round."""
    transformer_tokens: int = 112
    ranker_patents: int = 12_000
    cross_encoder: str = ""
    """A hub name or a folder: a cross-encoder that reads the labels' text. It needs a GPU."""
    cross_encoder_patents: int = 100_000
