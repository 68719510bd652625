"""Patents as PDF, with a text layer or scanned."""
