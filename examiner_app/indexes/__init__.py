"""Nearest-neighbour and full-text indexes."""
