"""Turns Markdown into a Word document, and that into a PDF."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import docx
import docx_contents
import docx_layout
import docx_styles
import pypdfium2
from docx_markdown import READER, Adapter

# JPEG, the default, blurs the text in charts. Tags let a screen reader follow the document.
SHARP_PDF = "pdf:writer_pdf_Export:" + json.dumps(
    {name: {"type": "boolean", "value": "true"} for name in ("UseLosslessCompression", "UseTaggedPDF")}
)


def run(program: str, *arguments: str | Path, stdin: bytes = b"") -> bytes:
    if not shutil.which(program):
        package = "libreoffice-writer" if program == "soffice" else program
        sys.exit(f"This needs {package}, which is not installed. An admin can add that system package.")
    done = subprocess.run([program, *arguments], input=stdin, capture_output=True)
    if done.returncode:
        sys.exit(f"{program} failed: {' '.join(done.stderr.decode(errors='replace').split())[:250]}")
    return done.stdout


def fill(text: str, source: Path) -> str:
    values = json.loads(source.read_text())

    def value(match: re.Match[str]) -> str:
        found = values.get(match[1])
        if found is None:
            sys.exit(f"{source} has no value for {match[0]}. It has: {', '.join(values)}.")
        if not isinstance(found, str) or re.search(r"(?<![A-Za-z])nan(?![A-Za-z])", found):
            sys.exit(f"{match[1]} in {source} is {found!r:.60}. Save it as the text to print, as in '1,250'.")
        return found

    return re.sub(r"\{\{\s*(\w+)\s*\}\}", value, text)


def convert(options: argparse.Namespace, scratch: Path) -> None:
    text = options.markdown.read_text("utf-8-sig", errors="replace")
    if options.values:
        text = fill(text, options.values)
    elif not options.lenient and (blank := re.search(r"(?<!`)\{\{\s*\w+\s*\}\}", text)):
        sys.exit(f"{blank[0]} has no value. Pass --values with the JSON file that your script saved.")
    adapter = Adapter(options.markdown.parent, scratch)
    reader = f"{READER}-smart" if options.lenient else READER  # which would turn --force into a dash
    tree = adapter.adapt(json.loads(run("pandoc", "-f", reader, "-t", "json", stdin=text.encode())))
    if adapter.problems and not options.lenient:
        sys.exit("\n".join(adapter.problems))

    reference, draft = scratch / "reference.docx", scratch / "draft.docx"
    if options.template:
        docx_styles.from_template(options.template).save(reference)
    else:
        reference.write_bytes(run("pandoc", "--print-default-data-file", "reference.docx"))
        docx_styles.house(reference, options.paper).save(reference)
    writing = ("--no-highlight", "--reference-doc", reference, "-o", draft)
    run("pandoc", "-f", "json", *writing, stdin=json.dumps(tree).encode())

    document = docx.Document(draft)
    docx_layout.finish(document)
    docx_styles.leave_compatibility_mode(document)
    if options.contents:
        numbers = docx_contents.add_contents(document, options.contents)
        document.save(draft)
        docx_contents.number_contents(numbers, as_pdf(draft, scratch))
    options.output.parent.mkdir(parents=True, exist_ok=True)
    document.save(options.output)


def as_pdf(document: Path, scratch: Path) -> Path:
    # With a shared profile, a second LibreOffice would hand its job to the first and exit.
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", SHARP_PDF, "--outdir", scratch, document.absolute())
    return scratch / f"{document.stem}.pdf"


def print_to_pdf(document: Path, target: Path, scratch: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(as_pdf(document, scratch), target)
    pages = pypdfium2.PdfDocument(target)
    print(f"Wrote {target}: {len(pages)} page{'s' * (len(pages) > 1)}.")
    last = pages[len(pages) - 1]
    if len(pages) > 1 and not last.get_textpage().get_text_bounded(bottom=72, top=last.get_height() * 0.75):
        print("The last page has text only at its top. Look at it: a small cut may save that page.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("markdown", type=Path)
    parser.add_argument("output", type=Path, help="the .docx to write")
    parser.add_argument("--pdf", type=Path, help="write a PDF there too, and count its pages")
    parser.add_argument("--values", type=Path, help="a JSON object with the text for each {{name}}")
    parser.add_argument("--template", type=Path, help="a .docx or .dotx whose styles and page to follow")
    parser.add_argument("--contents", metavar="HEADING", help="add a table of contents under this heading")
    parser.add_argument("--paper", choices=docx_styles.PAPER, default="letter", type=str.lower)
    parser.add_argument(
        "--lenient", action="store_true", help="for any Markdown: keep its punctuation, and skip bad images"
    )
    options = parser.parse_args()
    if options.output.suffix != ".docx":
        sys.exit(f"{options.output} must end in .docx. For a PDF, add --pdf with its path.")
    for path in (options.markdown, options.values, options.template):
        if path and not path.is_file():
            sys.exit(f"There is no file at {path}.")
    with tempfile.TemporaryDirectory() as scratch:
        convert(options, Path(scratch))
        print(f"Wrote {options.output}.")
        if options.pdf:
            print_to_pdf(options.output, options.pdf, Path(scratch))


if __name__ == "__main__":
    main()
