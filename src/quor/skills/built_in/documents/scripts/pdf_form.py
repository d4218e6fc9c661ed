"""pdf_form.py FORM.pdf lists its fields. pdf_form.py FORM.pdf VALUES.json OUT.pdf fills them in."""

import json
import sys
from pathlib import Path
from typing import Any

from pypdf import PdfReader, PdfWriter


def choices(field: Any) -> list[str]:
    if field.get("/FT") == "/Btn":
        return [str(state) for state in field.get("/_States_", [])]
    return [str(option[0] if isinstance(option, list) else option) for option in field.get("/Opt", [])]


def checked(name: str, value: object, fields: dict[str, Any]) -> str:
    if name not in fields:
        sys.exit(
            f"Nothing was written: there is no field {name!r}. Run this with only the form to list them."
        )
    allowed = choices(fields[name])
    ticks = [state for state in allowed if state != "/Off"]
    if isinstance(value, bool) and fields[name].get("/FT") == "/Btn" and len(ticks) == 1:
        return ticks[0] if value else "/Off"
    if allowed and str(value) not in allowed:
        sys.exit(f"Nothing was written: {name!r} takes one of {allowed}, not {value!r}.")
    return str(value)


def main(source: str, values: str = "", target: str = "") -> None:
    reader = PdfReader(source)
    fields = {name: field for name, field in (reader.get_fields() or {}).items() if "/FT" in field}
    if not fields:
        sys.exit(f"{source} has no form fields. Stamp text on it, as references/pdf.md shows.")
    if not values:
        for name, field in fields.items():
            facts = {"label": field.get("/TU"), "value": field.get("/V"), "choices": choices(field)}
            print(
                json.dumps({"name": name} | {key: fact for key, fact in facts.items() if fact}, default=str)
            )
        return
    wanted = {
        name: checked(name, value, fields) for name, value in json.loads(Path(values).read_text()).items()
    }
    writer = PdfWriter(clone_from=reader)
    # Acrobat would show an XFA copy of the form, which stays empty, in place of these fields.
    writer.root_object["/AcroForm"].pop("/XFA", None)
    writer.update_page_form_field_values(None, wanted, auto_regenerate=True)
    writer.write(target)
    print(f"Wrote {target}. Not set: {', '.join(name for name in fields if name not in wanted) or 'none'}.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
