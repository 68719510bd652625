"""The views. Each scores a patent's labels in its own way."""
