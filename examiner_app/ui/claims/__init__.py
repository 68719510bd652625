"""The claims, as a tree and as a grid against the symbols."""
