"""Decisions as CSV, out and back in."""
