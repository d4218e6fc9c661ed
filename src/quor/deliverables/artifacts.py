"""What outputs/ holds, as a user thinks of it: an app or a Skill is one thing, however many its files."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from quor.deliverables.scripts import last_words, run_inside
from quor.errors import QuorError, TooLarge
from quor.sandbox import OUTPUTS, Entry, Sandbox, SandboxError, format_size
from quor.workspaces import Member, clean_path, members_of, text_member

_T = TypeVar("_T", bound=BaseModel)
_Short = Annotated[str, Field(max_length=4096)]
_MOST_SHARED_FILES, _MOST_SHARED_BYTES = 10_000, 500 << 20
_TOO_LARGE = (
    f"A shared app may hold {_MOST_SHARED_FILES:,} files and {format_size(_MOST_SHARED_BYTES)}. "
    "Move what it does not need out of its folder."
)


class Artifact(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    path: _Short
    """From the workspace's root. An app is a folder, or a lone page."""
    kind: Literal["file", "app", "skill"]
    title: _Short
    """An app's own; otherwise empty."""
    size: int = Field(ge=0)
    modified: float = Field(allow_inf_nan=False)
    """Seconds since 1970."""
    digest: _Short
    """Changes with its contents."""


class Listener(BaseModel):
    """A server that was started by hand."""

    port: int
    command: _Short


class Outputs(BaseModel):
    artifacts: list[Artifact]
    servers: list[Listener] = Field(max_length=20)


class App(Artifact):
    start: _Short
    install: _Short
    root: _Short
    """The folder that its files are named from."""
    files: list[tuple[_Short, int, bool]]
    """Path, size, and whether it is a program."""

    def members(self, sandbox: Sandbox) -> list[Member]:
        modified = int(self.modified * 1e9)
        entries = [
            Entry(_beneath(path), "file", size, 0o755 if executable else 0o644, modified)
            for path, size, executable in self.files
        ]
        return members_of(sandbox, f"./{self.root}", entries)

    def for_download(self, sandbox: Sandbox) -> list[Member]:
        """With a README that says how to run it, unless it has its own."""
        members = self.members(sandbox)
        if any(member.path.lower().partition(".")[0] == "readme" for member in members):
            return members
        page = self.path.rpartition("/")[2] if self.path != self.root else ""
        commands = [
            self.install,
            f"export PORT=8000\n{self.start}" if self.start else "python3 -m http.server",
        ]
        script = "\n".join(filter(None, commands))
        readme = (
            f"# {self.title or 'A web app'}\n\nIn this folder, run:\n\n```sh\n{script}\n```\n\n"
            f"Then open the address that it prints, or <http://localhost:8000/{page}>.\n"
        )
        return [*members, text_member("README.md", readme)]


async def list_outputs(sandbox: Sandbox) -> Outputs:
    """The newest first."""
    outputs = await _ask(sandbox, Outputs)
    outputs.artifacts.sort(key=lambda artifact: (-artifact.modified, artifact.path))
    return outputs


async def artifacts_in(sandbox: Sandbox) -> list[Artifact]:
    """Many turns make none, and need not wait for a script to say so."""
    return (await list_outputs(sandbox)).artifacts if await sandbox.files.list(OUTPUTS) else []


async def read_app(sandbox: Sandbox, path: str) -> App:
    return await _ask(sandbox, App, f"./{path}")


async def read_app_to_share(sandbox: Sandbox, path: str) -> App:
    """The script gives up before it reads one that is too large, but only our own count is trusted."""
    app = await _ask(sandbox, App, f"./{path}", str(_MOST_SHARED_FILES), str(_MOST_SHARED_BYTES))
    if len(app.files) > _MOST_SHARED_FILES or app.size > _MOST_SHARED_BYTES:
        raise TooLarge(_TOO_LARGE)
    return app


async def _ask(sandbox: Sandbox, answer: type[_T], *arguments: str) -> _T:
    result = await run_inside(sandbox, "list_artifacts", *arguments, timeout=300)
    if result.status == 3:
        raise TooLarge(_TOO_LARGE)
    try:
        return answer.model_validate_json(result.stdout)
    except ValidationError:
        raise SandboxError(last_words(result)) from None


def _beneath(path: str) -> str:
    """Unlike an upload's, its name must stay exactly as it is, or it would not be found."""
    clean_path(path)
    if path.startswith("/"):
        raise QuorError("The app's listing is malformed.")
    return path
