"""From the views' opinions to one calibrated ranking."""
