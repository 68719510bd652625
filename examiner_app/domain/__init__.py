"""Plain values and their rules. Nothing here does I/O."""
