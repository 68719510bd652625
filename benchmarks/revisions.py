"""From release 2022.02 to 2025.05, with patents whose first symbol was removed in between."""

import shutil
from itertools import islice

from rig import DATA, SCHEME, TRAIN, WORK, median_ms, show

from examiner_app import Classifier, Workspace, read_patents
from examiner_app.artifacts.build import build_bundle
from examiner_app.domain.decision import Decision
from examiner_app.domain.revisions import Kind

if __name__ == "__main__":
    shutil.rmtree(WORK / "home", ignore_errors=True)
    old = Classifier.build(scheme=DATA / "scheme/CPCTitleList202202.zip").scheme
    decided = [p for p in islice(read_patents(*TRAIN), 0, None, 20) if p.first in old.nodes]
    with Workspace() as workspace:
        for key, patent in zip(workspace.add(decided), decided, strict=True):
            offer = Decision(patent.first, release=old.release)
            workspace.decide(key, lambda review, offer=offer: review.accept(offer))
        print(*build_bundle(scheme=SCHEME), sep="\n")
        reclassifier = Classifier.open().reclassifier
        history, queue, found = reclassifier.history, workspace.outdated(reclassifier.history), []
        show("patents in the reclassification queue", len(queue), f"of {len(decided):,}")

        def successors(key):
            found.extend(
                reclassifier.outdated(
                    workspace.patent(key), workspace.review(key).decisions.values()
                )
            )

        show("successors for one patent", median_ms(successors, queue), "ms")
    removed = [old for old in found if old.kind is Kind.REMOVED and old.successors]
    show("of them with a removed symbol", len(removed))
    for outdated in removed[:: 1 + len(removed) // 12]:
        print(
            f"{outdated.symbol}  "
            f"{history.latest[Kind.REMOVED][outdated.symbol].old_titles[-1][:60]}"
        )
        print(*(f"    {new.symbol}  {new.title[:60]}" for new in outdated.successors[:2]), sep="\n")
    shutil.rmtree(WORK / "home")
