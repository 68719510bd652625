"""What claims add to an abstract, IPC ranking, two inventions in one document, and speed."""

import random
from dataclasses import replace
from statistics import mean

from rig import DATA, bundle, median_ms, show

from examiner_app import Classifier, Patent, Request, read_patents
from examiner_app.domain.claim_tree import claim_tree
from examiner_app.domain.claims import body_of
from examiner_app.domain.passages import CLAIM_POINTER
from examiner_app.domain.scheme import Level
from examiner_app.evaluation.measure import ranked_list_of, with_ipc_truth
from examiner_app.evaluation.metrics import ranking_scores

DOCUMENTS = 200


def corpus(name):
    return list(read_patents(DATA / "corpus" / f"{name}.jsonl.gz"))


def by_ipc(name, classifier, patents):
    ranked = classifier.rank_many(
        with_ipc_truth(classifier.scheme, patents), Request(level=Level.IPC)
    )
    lists = [ranked_list_of(ranking, patent.cpc) for patent, ranking in ranked]
    scores, promise = ranking_scores(lists), mean([sum(x.confidences[:1]) for x in lists])
    show(
        f"{name}: NDCG@10 by IPC",
        scores["NDCG@10"],
        f"(P@1 {scores['P@1']:.3f}, promised {promise:.3f})",
    )
    return scores["NDCG@10"]


def joined(*claim_sets):
    """One list of claims, numbered through."""
    claims = []
    for claim_set in claim_sets:
        shift = len(claims)
        for number, claim in enumerate(claim_tree(claim_set), shift + 1):
            body = body_of(claim.text)
            if claim.parent:
                subject = CLAIM_POINTER.split(claim.preamble)[0][:60]
                body = f"{subject} claim {claim.parent + shift}, {claim.characterising_part}"
            claims.append(f"{number}. {body}")
    return tuple(claims)


def english_claims():
    return [p for p in corpus("european") if p.claims and p.ipc and " the " in " ".join(p.claims)]


def two_inventions(classifier):
    rng, patents, found, listed = random.Random(0), english_claims(), [], []
    while len(found) < DOCUMENTS:
        pair = rng.sample(patents, 2)
        fields = [{symbol[:4] for symbol in patent.ipc} for patent in pair]
        if fields[0].isdisjoint(fields[1]):
            document = Patent(claims=joined(*(patent.claims for patent in pair)))
            proposed = {s[:4] for s in classifier.rank(document).allocation if s[0] != "Y"}
            top = {
                x.symbol
                for x in classifier.rank(document, level="subclass", top=4, without=["Y"]).labels
            }
            found.append(len(proposed) <= 4 and all(field & proposed for field in fields))
            listed.append(all(field & top for field in fields))
    show("two inventions: both among at most four proposed subclasses", mean(found))
    show("two inventions: both among the four likeliest subclasses", mean(listed))


def speed(classifier):
    patents = english_claims()
    for count in (20, 200):
        starts = range(0, 70, 10)
        texts = [joined(*(p.claims for p in patents[start:][:25]))[:count] for start in starts]
        took = median_ms(lambda claims: classifier.rank(Patent(claims=claims), deep=False), texts)
        show(f"{count} claims, claim by claim", took, "ms")


if __name__ == "__main__":
    full, test = Classifier.open(bundle(True)), corpus("claims-test")
    speed(full)
    two_inventions(full)
    by_ipc("claims-test, abstracts", full, [replace(patent, claims=()) for patent in test])
    by_ipc("claims-test, with claims", full, test)
    by_ipc("ipc-test", full, corpus("ipc-test"))
    by_ipc("ipc-test, nothing imported", Classifier.starter(), corpus("ipc-test"))
