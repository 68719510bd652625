"""Turn files into domain values."""
