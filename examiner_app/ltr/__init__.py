"""Learning to rank: the candidates, their features, the ranker and its calibration."""
