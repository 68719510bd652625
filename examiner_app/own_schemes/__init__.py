"""Schemes of your own: keyword rules give weak labels, reviews correct them, a model learns both."""
