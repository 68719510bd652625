"""The list of patents, and moving patents and decisions in and out."""
