"""A small scheme of one's own, with patents for it."""

import csv

import pytest
import toy

from examiner_app import SchemeProject

SCHEME = """symbol,parent,title,rule
E,,Energy,
E1,E,Wind,turbine 0d (rotor or pitch or blade or yaw)
E2,E,Batteries,battery 0d (cell or pack or cooling)
"""
LENS = ["#", "Jurisdiction", "Kind", "Display Key", "Publication Date", "Title", "Abstract", "Applicants", "Simple Family Members", "CPC Classifications", "Notes"]  # fmt: skip


@pytest.fixture
def files(tmp_path):
    (scheme := tmp_path / "energy.csv").write_text(SCHEME)
    # Wrong labels in the corpus would show, if they were read.
    records = [record | {"labels": ["E1"]} for record in toy.patents(700)]
    return scheme, toy.write_lines(tmp_path / "pool.jsonl", records)


@pytest.fixture
def project(files):
    project = SchemeProject.create(files[0])
    project.set_corpus([files[1]])
    return project


@pytest.fixture
def lens(tmp_path):
    """A list as Lens exports it: 210 patents, of which each two of a subject are one family."""
    with (path := tmp_path / "lens.csv").open("w", encoding="utf-8-sig", newline="") as file:
        (writer := csv.writer(file)).writerow(LENS)
        for at, record in enumerate(toy.patents(210)):
            turn, office = at // 7, ("US", "EP")[at // 7 % 2]
            family = f"{at % 7}-{turn // 2}"
            applicants = ("Acme Corp.", "ACME CORP;;<b>Bolt</b> & Sons")[turn >= 20]
            note = ("=1+1", "007", "")[min(at, 2)]
            row = [office, "B1", f"{office} {7000000 + at} B1", f"{2001 + turn}-05-06"]
            row += [record["title"], record["abstract"], applicants, f"{family};;x{family}"]
            writer.writerow([at + 1, *row, ";;".join(record["cpc"]), note])
    return path
