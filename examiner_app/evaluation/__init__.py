"""Measure rankings against the symbols that offices gave."""
