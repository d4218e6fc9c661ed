"""Runs inside a sandbox: workbooks that do not open."""

from pathlib import Path

from quor.deliverables.inside.findings import Findings
from quor.deliverables.inside.office_package import verify


def check_workbook(path: Path, findings: Findings) -> None:
    verify(path, "spreadsheetml")
    findings.skip("Its formulas were not checked.")
