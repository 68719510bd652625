"""Schemes of your own: keyword rules give weak labels, reviews mend them, a model learns both."""
