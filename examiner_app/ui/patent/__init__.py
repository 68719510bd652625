"""The patent's text."""
