"""The pipeline from a patent to its ranking, and what explains a ranking."""
