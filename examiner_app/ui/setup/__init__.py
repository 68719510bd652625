"""Importing the scheme and a corpus, and restoring a workspace."""
