"""check_skill.py FOLDER checks a Skill before it is handed over: its format, its paths and what it leaks."""

import ast
import filecmp
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
LEAKS = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY",
    "a token": r"\b(sk-|gh[pousr]_|github_pat_|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{16,}",
    "a password": r"""(?i:password|secret|token|api_?key)["']? *[:=] *["'][^"'\s$<{]{8,}["']|://[^/\s:]+:[^/\s@]+@""",
    "an email address": r"\b[\w.+-]{1,64}@(?!example\.)[\w-]+\.[a-z]{2,}",
}


def front_matter(folder: Path, text: str) -> Iterator[str]:
    head = re.match(r"---\n(.*?)\n---\n", text, re.S)
    try:
        fields = yaml.safe_load(head[1]) if head else None
    except yaml.YAMLError:
        fields = None
    if not isinstance(fields, dict):
        yield "SKILL.md must begin with YAML between two --- lines. Quote a description that holds a colon."
        return
    name, description = fields.get("name"), fields.get("description")
    if name != folder.name or not NAME.fullmatch(name) or len(name) > 64:
        yield "The name must be the folder's: up to 64 lower-case letters, digits and single hyphens."
    if not isinstance(description, str) or not 1 <= len(description.strip()) <= 1024:
        yield "The description must say what the Skill does and when to use it, in up to 1,024 characters."


def contents(folder: Path, path: Path, attachments: list[Path]) -> Iterator[str]:
    name = path.relative_to(folder)
    if path.is_symlink() or "__pycache__" in name.parts:
        yield f"{name} is a link or a cache. Remove it."
        return
    if name.parts[0] != "assets" and any(filecmp.cmp(path, each, shallow=False) for each in attachments):
        yield f"{name} is one of the user's attachments. Remove it, or move a template to assets/."
    content = path.read_bytes()
    if b"\0" in content:
        print(f"{name} was not searched. Open it, and see that it holds nothing private.")
        return
    text = content.decode(errors="replace")
    for number, line in enumerate(text.splitlines(), 1):
        for what, pattern in LEAKS.items():
            if re.search(pattern, line):
                yield f"{name}:{number} seems to hold {what}. Make it an input, or remove it."
        if f"outputs/{folder.name}/" in line:
            yield f"{name}:{number} points into outputs/. Once added, the Skill is at /skills/{folder.name}/."
        for each in attachments:
            if f"attachments/{each.name}" in line:
                yield f"{name}:{number} names this session's {each.name}. Take the path as an argument."
    own = rf"(?:/skills/{re.escape(folder.name)}/|(?<![\w/]))((?:scripts|references|assets)/[\w./-]*\w)"
    for mentioned in dict.fromkeys(re.findall(own, text) if path.suffix == ".md" else ()):
        if not (folder / mentioned).exists():
            yield f"{name} mentions {mentioned}, which is not in the Skill."
    if path.suffix == ".py":
        try:
            ast.parse(text)
        except SyntaxError as error:
            yield f"{name}:{error.lineno} is not valid Python: {error.msg}."


def main(folder: Path) -> None:
    if not (folder / "SKILL.md").is_file():
        sys.exit(f"{folder} has no SKILL.md.")
    attachments = [path for path in Path("attachments").rglob("*") if path.is_file()]
    files = sorted(path for path in folder.rglob("*") if path.is_file() or path.is_symlink())
    problems = list(front_matter(folder, (folder / "SKILL.md").read_text()))
    for path in files:
        problems += contents(folder, path, attachments)
    if problems:
        sys.exit("\n".join(problems))
    print(f"{folder.name} is well formed. Its files: {', '.join(str(p.relative_to(folder)) for p in files)}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).absolute())
