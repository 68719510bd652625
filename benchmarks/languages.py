"""The same claims in English, German and French; and French abstracts."""

import gzip
import json

from claims import by_ipc, corpus
from rig import DATA, bundle, median_ms, show

from examiner_app import Classifier, Patent


def versions():
    """Of each patent that has its claims in all three."""
    with gzip.open(DATA / "corpus" / "european.jsonl.gz") as lines:
        for record, patent in zip(map(json.loads, lines), corpus("european"), strict=True):
            parts = {**record.get("translations", {}), record["language"]: record}
            claims = {code: parts.get(code, {}).get("claims") for code in ("en", "de", "fr")}
            if all(claims.values()):
                yield {code: Patent(claims=own, ipc=patent.ipc) for code, own in claims.items()}


if __name__ == "__main__":
    classifier, documents = Classifier.open(bundle(True)), list(versions())
    scores, times = {}, {}
    for code in ("en", "de", "fr"):
        patents = [document[code] for document in documents]
        classifier.rank(patents[-1])
        times[code] = median_ms(classifier.rank, patents[:30])
        scores[code] = by_ipc(f"{len(patents)} patents' claims, {code}", classifier, patents)
        show(f"{code}: share of the English figure", scores[code] / scores["en"])
        show(f"{code}: time against English", times[code] / times["en"])
    by_ipc("French abstracts", classifier, corpus("french"))
