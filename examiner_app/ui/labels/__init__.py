"""The ranked labels, and deciding on them."""
