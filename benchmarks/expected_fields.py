"""Compare what is read from a file with its known values."""

from examiner_app import read_patents
from examiner_app.domain.claims import is_independent


def checks(folder, expected):
    """For each known value: whether it is right, and what was found."""
    patents = list(read_patents(folder / expected["file"]))
    first = patents[0]
    title, abstract, claims, description = first.original or (
        first.title,
        first.abstract,
        first.claims,
        first.description,
    )
    equal = {
        "documents": len(patents),
        "id": first.id * (first.id != expected["file"]),
        "ids": [patent.id for patent in patents],
        "title": title,
        "claims": len(claims),
        "cpc": sorted(first.cpc),
    }
    if "symptom" in expected:  # only the made-up files count these by position
        equal["independent_claims"] = [at for at, c in enumerate(claims, 1) if is_independent(c)]
    starts = {"id_starts": first.id, "abstract_starts": " ".join(abstract.split())}
    contains = {"description_contains": description, "claims_contain": " ".join(claims)}
    for name, value in expected.items():
        if name in equal:
            found = equal[name]
            right = (found or None) == ((sorted(value or ()) if name == "cpc" else value) or None)
        elif name in starts:
            found = starts[name]
            right = found.startswith(value) if value else not found
        elif name in contains:
            found = contains[name]
            right = value in found
        elif name == "absent":
            found = " ".join([title, abstract, *claims, description, *first.cpc])
            right = value not in found
        else:
            continue
        yield right, f"{expected['file']}: {name} is {str(found)[:120]!r}, not {value!r}"
