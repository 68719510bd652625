"""What the scheme's rules do to proposals, and a random sample of rules as they were read."""

import random
import re
import sys
from unittest.mock import patch

from rig import DEV, bundle, show

from examiner_app import Classifier, Request, read_patents
from examiner_app.domain.guidance import Topic
from examiner_app.domain.references import rules_in_note, rules_in_references
from examiner_app.domain.rulebook import Rulebook

SAMPLE = 40
PRIORITY = re.compile(r"(first|last)[ -](appropriate )?place|priority rule", re.IGNORECASE)


def proposals(name, classifier, patents):
    ranked = [(p, r.allocation) for p, r in classifier.rank_many(patents, Request(deep=False))]
    right = sum(symbol in patent.cpc for patent, allocation in ranked for symbol in allocation)
    show(f"{name}: precision", right / sum(len(allocation) for _, allocation in ranked))
    show(f"{name}: recall", right / sum(len(patent.cpc) for patent in patents))


def sample(scheme, seed):
    """For a reader to check."""

    def ends(spans):
        return [f"{scheme.symbols[span[0]]}..{scheme.symbols[span[-1]]}" for span in spans]

    places = range(len(scheme))
    references = [(n, scheme.references[n]) for n in places if "precedence" in scheme.references[n]]
    notes = [
        (n, t)
        for n in places
        for t in scheme.guidance.paragraphs(Topic.NOTES, n)
        if PRIORITY.search(t)
    ]
    for texts, read in ((references, rules_in_references), (notes, rules_in_note)):
        for node, text in random.Random(seed).sample(texts, SAMPLE):
            rules = [
                (r.kind.name, ends(r.scope), ends(r.targets)) for r in read(scheme, node, text)
            ]
            print(scheme.symbols[node], text[:240], "=>", *rules)


if __name__ == "__main__":
    classifier, dev = Classifier.open(bundle(True)), list(read_patents(DEV))[::3]
    sample(classifier.scheme, int(sys.argv[1]) if sys.argv[1:] else 0)
    proposals("under the rules", classifier, dev)
    with patch.object(Rulebook, "is_enforced", return_value=False):
        proposals("with none enforced", classifier, dev)
