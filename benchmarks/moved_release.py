"""Rank under a made-up release that renumbers, splits, merges and rewords four large subclasses."""

import random
import sys
import zipfile
from collections import defaultdict

from rig import DEFINITIONS, SCHEME, TEST, TRAIN, WORK, bundle, show

from examiner_app import Classifier, Request, read_patents
from examiner_app.artifacts.model import Model
from examiner_app.domain.scheme import MAIN_GROUP
from examiner_app.evaluation.metrics import RankedList, ranking_scores
from examiner_app.readers.title_list import read_title_list
from examiner_app.storage.locations import shipped

MOVED = {"H01L": ("H10P", "H10W"), "G06F": ("G06X",), "H04L": ("H04X", "H04Z"), "A61B": ("A61X",)}
REWORDED, SPLIT, MERGED = 0.3, 0.04, 0.04


def reword(title, rng):
    words = title.split()
    at = rng.randrange(len(words))
    extra = rng.choice(["comprising", "arrangements", "specially", "devices", "thereof"])
    words[at : at + 1] = rng.choice(
        [[words[at], extra], [words[at] + "s"], [extra] if words[3:] else [words[at]]]
    )
    return " ".join(words)


def write_release(old, path, seed=0):
    """Return, for old and new symbols alike, a name that the places of one move share."""
    rng, lines, names = random.Random(seed), defaultdict(list), {}
    numbers, targets, subclass = rng.sample(range(1, 1999), 1500), (), ""
    for node, symbol in enumerate(old.symbols):
        depth, title = int(old.depths[node]) - MAIN_GROUP, old.titles[node]
        if symbol in names:  # merged with the one before it
            continue
        if symbol in MOVED:
            targets = MOVED[symbol]
            for new in targets:
                if new[:3] == symbol[:3] or new[:3] in old.nodes:
                    lines[new].append((new, "", reword(title, rng)))
            continue
        if symbol[:4] not in MOVED:
            lines[symbol[:4]].append((symbol, depth if depth >= 0 else "", old.full_title(node)))
            continue
        if depth == 0:
            subclass, main, count = rng.choice(targets), numbers.pop(), 0
            main += 2000 * (int(symbol[4:].partition("/")[0]) >= 2000)
        leaf, draw, titles = depth and old.ends[node] == node + 1, rng.random(), [title]
        names[symbol] = symbol
        if leaf and draw < MERGED / 2:
            names[symbol] = names[old.symbols[old.parents[node]]]
            continue
        if (
            leaf
            and draw < MERGED
            and old.parents[node + 1] == old.parents[node]
            and old.ends[node + 1] == node + 2
        ):
            names[old.symbols[node + 1]], titles = symbol, [f"{title}; {old.titles[node + 1]}"]
        elif leaf and draw < MERGED + SPLIT:
            titles = [f"{title}, {kind}" for kind in ("for one stage", "for several stages")]
        elif draw > 1 - REWORDED:
            titles = [reword(title, rng)]
        for new_title in titles:
            new = f"{subclass}{main}/{count:05}1" if count else f"{subclass}{main}/00"
            lines[subclass].append((new, depth, new_title))
            names[new], count = symbol, count + 1
    with zipfile.ZipFile(path, "w") as archive:
        for section in sorted({place[0] for place in lines}):
            rows = (row for place in sorted(lines) if place[0] == section for row in lines[place])
            text = "\n".join("\t".join(map(str, row)) for row in rows)
            archive.writestr(f"cpc-section-{section}_20270101.txt", text)
    return names


def ndcg(classifier, patents, names):
    lists = []
    for patent, ranking in classifier.rank_many(patents, Request(20, deep=False)):
        ranked = dict.fromkeys(names.get(label.symbol, label.symbol) for label in ranking.labels)
        lists.append(RankedList([*ranked], {names.get(symbol, symbol) for symbol in patent.cpc}))
    return ranking_scores(lists)["NDCG@10"]


if __name__ == "__main__":
    old, path = read_title_list(SCHEME), WORK / "moved.zip"
    names = write_release(old, path, int(sys.argv[1]) if sys.argv[1:] else 0)
    moves = Model.open(shipped("models")).record.moves_to(read_title_list(path))
    groups = [symbol for symbol in old.symbols if symbol in names]
    went = {s: (moves.successors.get(s) or [moves.survivors.get(s)])[0] for s in groups}
    show("groups that moved", len(groups))
    show("matched rightly", sum(names.get(went[s]) == names[s] for s in groups) / len(groups))
    patents = [p for p in read_patents(TEST) if (p.first or p.cpc[0])[:4] in MOVED]
    before = ndcg(Classifier.open(bundle(True)), patents, names)
    moved = Classifier.build(WORK / "moved", scheme=path, definitions=DEFINITIONS, corpus=TRAIN)
    after = ndcg(moved, patents, names)
    show(
        f"NDCG@10 of {len(patents)} patents in those fields: kept",
        after / before,
        f"({before:.3f} to {after:.3f})",
    )
