"""What a user may choose about a scheme's model, and what its scores are against."""

from dataclasses import dataclass

HEAD_NAMES = ("linear", "sbnn", "sbhnn")
WEAK = "the model alone, against weak labels (test split)"
RULES = "the rules alone, against reviewed labels"
BEFORE = "before reviews, against reviewed labels"
AFTER = "after reviews, against reviewed labels (cross-validated)"


@dataclass(frozen=True)
class Options:
    head: str = HEAD_NAMES[0]
    encoder: str | None = None
    """A transformer to fine-tune, by hub name or folder; else the words view, frozen."""
    epochs: int | None = None
    seed: int = 0
