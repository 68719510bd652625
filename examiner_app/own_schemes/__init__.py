"""Schemes of your own: rules give weak labels, reviews correct them, a model learns both."""
