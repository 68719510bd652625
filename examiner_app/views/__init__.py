"""The views. Each forms its own opinion of a patent's labels."""
