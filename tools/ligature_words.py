"""List the words that hold fi, fl or ff, by which the readers join split ligatures.

python tools/ligature_words.py CORPUS...
"""

import re
import sys
from collections import Counter
from pathlib import Path

from examiner_app import read_patents

FEWEST_PATENTS = 3
WORD = re.compile(r"\b[a-z]*f[fil][a-z]*\b")

if __name__ == "__main__":
    counts = Counter()
    for patent in read_patents(*sys.argv[1:]):
        counts.update(set(WORD.findall(patent.text.lower())))
    words = sorted(w for w, count in counts.items() if count >= FEWEST_PATENTS and len(w) > 2)
    target = Path(__file__).parents[1] / "resources" / "ligature-words.txt"
    target.write_text("\n".join(words) + "\n", "utf-8")
