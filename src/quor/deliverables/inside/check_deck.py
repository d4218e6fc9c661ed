"""Runs inside a sandbox: decks that do not open."""

from pathlib import Path

from quor.deliverables.inside.findings import Findings
from quor.deliverables.inside.office import as_pdf
from quor.deliverables.inside.office_package import verify


def check_deck(path: Path, findings: Findings) -> None:
    verify(path, "presentationml")
    findings.skip("Its layout was not checked.")
    as_pdf(path)
