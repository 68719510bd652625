"""Publication numbers: every spelling in, one spelling out."""

import re

_NUMBER = re.compile(r"([A-Z]{2})(RE|PP|[DHT])?(\d+)([A-Z]\d?)?")
_WO = re.compile(r"((?:19|20)\d\d|\d\d)(\d{5,6})")
"""Years had two digits until 2004, and serial numbers five until 2002."""
_NOISE = re.compile(r"[\s,./()\-]")


def publication_id(country: str, number: str, kind: str = "") -> str:
    """`US`, `D0701016` and `S1` give `USD701016S1`. Empty without a number."""
    country, number = country.strip().upper(), _NOISE.sub("", number).upper().removeprefix(country)
    if country == "DE":
        number = number.lstrip("0")
    if country == "US":
        number = re.sub(r"^([A-Z]*)0+(?=\d)", r"\1", number)
        # Espacenet and Orbit drop a zero after an application's year.
        if re.fullmatch(r"20\d{8}", number):
            number = f"{number[:4]}0{number[4:]}"
    if country == "WO" and (found := _WO.fullmatch(number)):
        year = found[1] if len(found[1]) == 4 else f"{19 if found[1] > '77' else 20}{found[1]}"
        number = f"{year}{found[2]:0>6}"
    return number and f"{country}{number}{kind.strip().upper()}"


def parse_id(text: str) -> str:
    """A number with its country, as lists and front pages print it; empty if it is none."""
    found = _NUMBER.fullmatch(_NOISE.sub("", text).upper())
    return publication_id(found[1], (found[2] or "") + found[3], found[4] or "") if found else ""
