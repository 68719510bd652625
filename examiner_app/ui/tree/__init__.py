"""The scheme's tree and its search."""
