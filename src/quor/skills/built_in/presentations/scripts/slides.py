"""Builds a PowerPoint deck from a folder with one Python file for each slide."""

import argparse
import os
import re
import runpy
import signal
import sys
import traceback
from pathlib import Path

import yaml
from deck_describe import describe_layouts, describe_slides, layout_samples
from deck_kinds import Deck
from deck_sheet import contact_sheet
from deck_template import SlideError, Template, open_file

PREVIEWS = Path("work/previews")
_SETTINGS = {
    "template": str,
    "footer": str,
    "source_label": str,
    "accent": str,
    "layouts": dict,
    "keep_slides": bool,
}


def _new_deck(folder: Path, output: Path) -> Deck:
    file = folder / "deck.yaml"
    try:
        settings = (yaml.safe_load(file.read_text()) if file.exists() else None) or {}
    except yaml.YAMLError as error:
        raise SlideError(f"{file} is not valid YAML; quote any text with a colon. {error}") from None
    if not isinstance(settings, dict) or not all(
        isinstance(value, _SETTINGS.get(name, ())) for name, value in settings.items()
    ):
        raise SlideError(
            f"{file} takes only " + ", ".join(f"{key} ({kind.__name__})" for key, kind in _SETTINGS.items())
        )
    path = settings.pop("template", None)
    if path and Path(path).resolve() == output.resolve():
        raise SlideError(f"{output} is the template, and would be overwritten. Give the deck another name.")
    keep = settings.pop("keep_slides", False)
    layouts, accent = settings.pop("layouts", None), settings.pop("accent", "")
    return Deck(Template(Path(path) if path else None, layouts, accent, keep), **settings)


def _assemble(files: list[Path], output: Path) -> int:
    """Runs every file before it gives up, so that one run reports all that is wrong."""
    deck, problems = _new_deck(files[0].parent, output), []
    sys.path.append(os.fspath(files[0].parent))
    sys.dont_write_bytecode = True  # a cached module could hide an edit made within the same second
    for file in files:
        before = len(deck.pages)
        try:
            runpy.run_path(os.fspath(file), {"deck": deck}, "__main__")
            if len(deck.pages) == before:
                raise SlideError("It adds no slide. Call a method of `deck`, which needs no import.")
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if Path(frame.filename).parent == file.parent]
            place = f"{ours[-1].filename}, line {ours[-1].lineno}" if ours else file
            name = "" if isinstance(error, SlideError) else f"{type(error).__name__}: "
            problems.append(f"{place}: {name}{error}")
    if problems:
        raise SlideError("\n".join([*dict.fromkeys(problems), "Nothing was saved."]))
    deck.save(output)
    if deck.footer and "ftr" not in deck.template.roles["content"].furniture:
        print("The template has no place for a footer, so it is left out.")
    return len(deck.template.presentation.slides)


def _show(deck: Path, name: str) -> None:
    picture = PREVIEWS / f"{name}.png"
    contact_sheet(deck, picture)
    print(f"Look at {picture} with read_file.")


def build(folder: Path, output: Path) -> None:
    """Assemble FOLDER's numbered files, in order, as OUTPUT, and draw its contact sheet."""
    files = sorted(folder.glob("[0-9]*.py"), key=lambda each: (int(re.split(r"\D", each.name)[0]), each.name))
    if not files:
        raise SlideError(f"{folder} has no slide files. Name them like 10-title.py and 20-summary.py.")
    if output.suffix != ".pptx":
        raise SlideError(f"Name the output with .pptx, such as outputs/{output.stem}.pptx.")
    print(f"Saved {output}, with {_assemble(files, output)} slides.")
    _show(output, output.stem)


def preview(file: Path) -> None:
    """Build and draw one slide's FILE alone."""
    if not file.is_file():
        raise SlideError(f"There is no file {file}. Give one slide's file, such as work/deck/20-summary.py.")
    name = f"{file.absolute().parent.name}-{file.stem}"
    _assemble([file], PREVIEWS / f"{name}.pptx")
    _show(PREVIEWS / f"{name}.pptx", name)


def template(file: Path) -> None:
    """List and draw a template's layouts, with its fonts and colours."""
    opened, samples = Template(file), PREVIEWS / f"{file.stem}-layouts.pptx"
    print(*describe_layouts(opened), sep="\n")
    PREVIEWS.mkdir(parents=True, exist_ok=True)
    layout_samples(opened, samples)
    _show(samples, samples.stem)


def show(file: Path) -> None:
    """List the shapes on every slide of any deck, and draw its contact sheet."""
    if not open_file(file).slides:
        raise SlideError(f"{file} has no slides. The `template` command shows its layouts.")
    print(*describe_slides(file), sep="\n")
    _show(file, file.stem)


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` is no error
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for function in (template, preview, build, show):
        command = commands.add_parser(function.__name__, help=function.__doc__)
        command.set_defaults(function=function)
        for name in ("folder", "output") if function is build else ("file",):
            command.add_argument(name, type=Path)
    arguments = vars(parser.parse_args())
    try:
        arguments.pop("function")(**arguments)
    except SlideError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
