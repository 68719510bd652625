"""A bundle: a scheme and, optionally, a corpus, indexed for one model."""
