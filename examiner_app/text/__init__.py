"""From text to words, tokens and vectors."""
