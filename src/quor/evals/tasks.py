"""A task is a folder. All of it is examined here, so that a slip is found before any money is spent."""

import ast
import difflib
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from quor.errors import QuorError
from quor.sandbox import format_size

BUILT_IN = Path(__file__).with_name("suite")
TASK_FILE, CHECK_FILE, APP_FILE, SAMPLES_FILE = "task.toml", "check.py", "app.py", "samples.toml"
_MOST_GIVEN = 200 << 20  # the check holds them in memory

_Message = Annotated[str, Field(pattern=r"\S")]
_M = TypeVar("_M", bound=BaseModel)


class Caps(BaseModel):
    """For one try at a task, its follow-ups included."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    max_steps: int = Field(default=60, gt=0)
    max_time: float = Field(default=1800, gt=0, le=1e7)
    max_cost: float = Field(default=2, gt=0)


class _Written(Caps):
    prompt: _Message
    follow_ups: list[_Message] = []
    kind: str = Field(default="other", pattern=r"^[\w -]+$", max_length=30)
    attachments: list[str] | None = None
    knowledge: str | None = None
    repository: str | None = None
    network: Literal["off", "packages", "open"] = "off"


@dataclass(frozen=True)
class Task:
    folder: Path
    kind: str
    messages: list[str]
    attachments: list[Path]
    knowledge: Path | None
    repository: Path | None
    app: tuple[str, str] | None
    """Its title and description."""
    network: Literal["off", "packages", "open"]
    caps: Caps

    @property
    def name(self) -> str:
        return self.folder.name

    def given(self) -> dict[str, Path]:
        """What its check and its App can read, by name: the attachments, and the files beside task.toml."""
        files = {path.name: path for path in self.folder.iterdir() if path.is_file()}
        for each in self.attachments:
            within = each.rglob("*") if each.is_dir() else [each]
            files |= {str(path.relative_to(each.parent)): path for path in within if path.is_file()}
        return files


def load_tasks(folders: Sequence[Path], **caps: float | None) -> list[Task]:
    """Each folder is a task, or has tasks beneath it. Caps that are not None replace the tasks' own."""
    chosen = {name: value for name, value in caps.items() if value is not None}
    tasks: dict[str, Task] = {}
    problems = []
    for folder in folders:
        if not folder.is_dir():
            raise QuorError(f"{folder} is not a folder. To pick a built-in task, use --task {folder.name}.")
        if not (found := list(_task_folders(folder))):
            raise QuorError(f"There is no {TASK_FILE} in or beneath {folder}. Each task's folder needs one.")
        for each in found:
            try:
                task = _load(each, chosen)
                if (twin := tasks.setdefault(task.name, task)).folder != task.folder:
                    raise QuorError(f"{each} has the same name as {twin.folder}. Rename one.")
            except QuorError as error:
                problems.append(str(error))
    if problems:
        raise QuorError("\n".join(problems))
    return list(tasks.values())


def select_tasks(tasks: Sequence[Task], patterns: Sequence[str], kinds: Sequence[str]) -> list[Task]:
    names, known = [task.name for task in tasks], sorted({task.kind for task in tasks})
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            advice = _nearest(pattern, names) or "--list shows them."
            raise QuorError(f"No task is named {pattern}. {advice}")
    if unknown := [kind for kind in kinds if kind not in known]:
        raise QuorError(f"No task is of the kind {unknown[0]}. The kinds are: {', '.join(known)}.")
    chosen = [
        task
        for task in tasks
        if task.kind in (kinds or known) and any(fnmatchcase(task.name, each) for each in patterns or ["*"])
    ]
    if not chosen:
        raise QuorError("No task fits both --task and --kind. Leave one out.")
    return chosen


def read_toml(path: Path, shape: type[_M]) -> _M:
    try:
        return shape.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except FileNotFoundError:
        raise QuorError(f"{path} is missing. Add it, or move its folder elsewhere.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise QuorError(f"{path} is not TOML: {error}.") from None
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            advice = _nearest(key, list(shape.model_fields)) or "Remove it."
            raise QuorError(f"{path} has the unknown key {key}. {advice}") from None
        raise QuorError(f"{path}: {key} is not valid: {first['msg']}.") from None


def _nearest(word: str, known: Sequence[str]) -> str:
    return next((f"Did you mean {each}?" for each in difflib.get_close_matches(word, known, n=1)), "")


def _task_folders(folder: Path) -> Iterator[Path]:
    if (folder / TASK_FILE).is_file():
        yield folder
        return
    if (check := folder / CHECK_FILE).is_file() and b"def check(work" in check.read_bytes():
        yield folder  # or a task whose file is misnamed would be left out without a word
        return
    for child in sorted(folder.iterdir()):
        if (
            child.is_dir()
            and not child.name.startswith(".")
            and child.resolve() not in folder.resolve().parents
        ):
            yield from _task_folders(child)


def _load(folder: Path, caps: dict[str, float]) -> Task:
    written, real = read_toml(folder / TASK_FILE, _Written), folder.resolve()
    if real.is_relative_to("/usr") and not real.is_relative_to(BUILT_IN.resolve()):
        raise QuorError(f"{folder} is beneath /usr, where a model could read its check. Move it elsewhere.")
    if not any(getattr(each, "name", "") == "check" for each in _parsed(folder / CHECK_FILE).body):
        raise QuorError(f"{folder / CHECK_FILE} has no `def check(work)`. Add one.")

    def shown(name: str) -> Path:
        """Something that the model is given."""
        path = folder / name
        if not path.exists():
            raise QuorError(
                f"{folder / TASK_FILE} names {name}, which does not exist. Paths start at {folder}."
            )
        if any((real / each).is_relative_to(path.resolve()) for each in (CHECK_FILE, APP_FILE, SAMPLES_FILE)):
            raise QuorError(f"{folder / TASK_FILE} names {name}, which would show the model its answers.")
        return path

    def subfolder(named: str | None, usual: str) -> Path | None:
        if named is None and not (folder / usual).exists():
            return None
        if not (path := shown(named or usual)).is_dir():
            raise QuorError(f"{path} is not a folder, and a task's {usual} must be one.")
        return path.resolve()

    attached = written.attachments
    if attached is None:
        attached = [f"attachments/{path.name}" for path in sorted(folder.glob("attachments/[!.]*"))]
    task = Task(
        folder=real,
        kind=written.kind,
        messages=[each.strip() for each in (written.prompt, *written.follow_ups)],
        attachments=[shown(name) for name in attached],
        knowledge=subfolder(written.knowledge, "knowledge"),
        repository=subfolder(written.repository, "repository"),
        app=_app_in(folder / APP_FILE),
        network=written.network,
        caps=Caps.model_validate(written.model_dump(include=set(Caps.model_fields)) | caps),
    )
    if sum(path.stat().st_size for path in task.given().values()) > _MOST_GIVEN:
        raise QuorError(f"{folder} has more than {format_size(_MOST_GIVEN)} of files. Use smaller ones.")
    return task


def _app_in(path: Path) -> tuple[str, str] | None:
    if not path.exists():
        return None
    title, _, description = (ast.get_docstring(_parsed(path)) or "").partition(":")
    if not (0 < len(title) <= 40 and 0 < len(description) <= 500):
        raise QuorError(f'{path} must begin with a short docstring such as """Helpdesk: our tickets."""')
    return title, description.strip()


def _parsed(path: Path) -> ast.Module:
    """A task's code is only read here. It runs in a sandbox."""
    try:
        return ast.parse(path.read_bytes())
    except FileNotFoundError:
        raise QuorError(f"{path} is missing. It needs a `def check(work)` that asserts something.") from None
    except (SyntaxError, ValueError) as error:
        raise QuorError(f"{path} is not valid Python: {error}.") from None
