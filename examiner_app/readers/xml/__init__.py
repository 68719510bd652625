"""Patent offices' XML."""
