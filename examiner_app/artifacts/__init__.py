"""Models and bundles: the weights, and a scheme and corpus indexed for them."""
