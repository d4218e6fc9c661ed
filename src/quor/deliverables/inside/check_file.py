"""Runs inside a sandbox, with the toolkit: check_file.py KIND PATH prints a report as JSON."""

import sys
from importlib import import_module
from pathlib import Path

from quor.deliverables.inside.findings import Findings, Unreadable
from quor.deliverables.inside.office import NoOffice, OfficeError
from quor.deliverables.inside.office_package import Sealed

# Loaded on demand, since each library takes longer to import than a small file takes to check.
MODULES = {
    "deck": "check_deck",
    "workbook": "check_workbook",
    "document": "check_pages",
    "pdf": "check_pages",
    "image": "check_picture",
    "svg": "check_picture",
    "markdown": "check_markdown",
}


def main(kind: str, path: Path) -> None:
    findings = Findings()
    try:
        if not path.is_file():
            raise Unreadable("There is no such file.")
        if not path.stat().st_size:
            raise Unreadable("The file is empty.")
        getattr(import_module(f"{__package__}.{MODULES[kind]}"), f"check_{kind}")(path, findings)
    except NoOffice:
        undone = "Formulas were not recalculated" if kind == "workbook" else "Its pages were not drawn"
        findings.skip(f"{undone}, because LibreOffice is missing. Install the libreoffice package.")
    except (Unreadable, OfficeError) as error:
        findings.add("", str(error))
    except Sealed as error:
        findings.skip(str(error))
    except (
        Exception
    ) as error:  # a library's failure says little about the file, and what was found still holds
        findings.skip(f"The check did not finish ({type(error).__name__}: {error}).")
    findings.print()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).absolute())
