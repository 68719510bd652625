"""Choose the groups to list. Their probabilities stay true, and the list stays in their order.

In the lower places, close calls go to the groups that it costs most to overlook.
"""

import numpy as np

from examiner_app.domain.arrays import Flags, Floats, Ints, best
from examiner_app.ranking.ranker import Weighing

BY_PROBABILITY_ALONE = 5
UNSEEN_WORTH = 2.1
"""Over half of the scheme had no training patent. By probability alone such a group seldom passes
a common one's long shot, which an examiner knows by heart."""
ADDITIONAL_ONLY_WORTH = 0.75
"""Such a symbol can never be the first, which decides where the patent is filed."""
MOST_LIFT = 0.1


def worth_of(weighing: Weighing) -> Floats:
    """For each candidate, the factor on its probability in a close call."""
    unseen: Flags = weighing.columns["label.given"] == 0
    additional_only = weighing.columns["label.additional_only"]
    return np.where(unseen, UNSEEN_WORTH, 1) * np.where(additional_only, ADDITIONAL_ONLY_WORTH, 1)


def choose_listed(confidences: Floats, worth: Floats, count: int) -> Ints:
    """Positions of the chosen, the likeliest first."""
    claims = np.minimum(confidences * worth, confidences + MOST_LIFT)
    surest = best(confidences, BY_PROBABILITY_ALONE)
    claims[surest] = 2 + confidences[surest]
    chosen = np.sort(best(claims, count))
    return chosen[best(confidences[chosen], count)]
