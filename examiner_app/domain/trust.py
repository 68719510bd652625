"""How far a patent's symbols speak for what offices do today."""

from collections.abc import Sequence

import numpy as np

from examiner_app.domain.arrays import Flags, Floats

RECENT_YEARS = 8
OLD_YEARS = 12
DOUBT = 0.4


def ages_of(years: Sequence[float] | Floats, newest: float = 0) -> Floats:
    """Years before the newest patent; NaN where there is no date."""
    known = np.array(years, np.float32)
    return np.asarray(np.nanmax(known, initial=newest) - known)


def trust_in(ages: Floats, complete: Flags) -> Floats:
    """Habits drift; and a record too thin to name its first symbol is doubted too."""
    return (np.where(ages >= OLD_YEARS, DOUBT, 1) * np.where(complete, 1, DOUBT)).astype(np.float32)
