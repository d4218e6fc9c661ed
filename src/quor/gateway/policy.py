"""The organization's settings for what sandboxes may reach and see."""

import re
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from quor.folders import data_folder
from quor.gateway.errors import GatewayError
from quor.gateway.rules import Rule

NetworkMode = Literal["off", "packages", "guarded", "open"]
_LONGEST_RULE = 500


def narrower(first: NetworkMode, second: NetworkMode | None) -> NetworkMode:
    return min(first, second or first, key=get_args(NetworkMode).index)


def _as_rule(text: str) -> str:
    try:
        written = str(Rule.parse(text))
    except GatewayError as error:
        raise ValueError(str(error).rstrip(".")) from None
    if len(written) > _LONGEST_RULE:  # stored, it would make the whole policy unreadable
        raise ValueError(f"a rule may have {_LONGEST_RULE} characters once it is escaped; shorten its path")
    return written


def _as_host(text: str) -> str:
    host = text.strip().lower().removeprefix("https://").rstrip("/")
    if not re.fullmatch(r"(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)+", host):
        raise ValueError("write a host's name, such as cdn.example.com or *.example.com")
    return host


RuleText = Annotated[str, Field(max_length=_LONGEST_RULE), AfterValidator(_as_rule)]
Rules = Annotated[list[RuleText], Field(max_length=1000)]
Name = Annotated[str, Field(pattern=r"^\w[\w.+-]*$", max_length=64)]
PreviewHost = Annotated[str, Field(max_length=260), AfterValidator(_as_host)]


class SharedFolder(BaseModel):
    name: Name
    path: str = Field(pattern=r"^/[^\x00]*$", max_length=1000)


class Policy(BaseModel):
    model_config = ConfigDict(
        use_attribute_docstrings=True, extra="forbid", json_schema_serialization_defaults_required=True
    )

    mode: NetworkMode = "guarded"
    """A session has this mode, or a narrower one of its own."""
    allow: Rules = []
    """Public destinations that never ask."""
    deny: Rules = []
    """These win over everything else."""
    private_services: Rules = []
    """Destinations on private networks that may be reached. Using one marks the workspace private."""
    registries: Rules = []
    """Where packages may be downloaded from, beside those that the host's pip and npm use."""
    web_consent: bool = True
    """Whether a user may allow the whole public web for a session that has read private data."""
    folders: list[SharedFolder] = Field(default=[], max_length=50)
    """Host folders that every session can read, under /mnt. They count as private data."""
    preview_hosts: list[PreviewHost] = Field(default=[], max_length=100)
    """Hosts that a web app's page may load from and send to, over HTTPS, beside its own origin."""
    hidden_programs: list[Name] = Field(default=[], max_length=200)

    def check_folders(self) -> None:
        if len({folder.name for folder in self.folders}) < len(self.folders):
            raise GatewayError("Two folders have the same name. Give each its own.")
        for folder in self.folders:
            path = Path(folder.path).resolve()
            if not path.is_dir():
                raise GatewayError(f"{folder.path} is not a folder on the server. Check the path.")
            closed = (data_folder().resolve(), *map(Path, ("/proc", "/sys", "/dev", "/run", "/etc")))
            if path in (Path("/"), Path.home().resolve()) or any(map(path.is_relative_to, closed)):
                raise GatewayError(f"{folder.path} holds Quor's or the machine's own secrets. Share another.")


def describe_change(name: str, before: object, after: object) -> str:
    """For the audit log, given one field of `Policy.model_dump()`."""
    name = name.replace("_", " ")
    if not (isinstance(before, list) and isinstance(after, list)):
        return f"{name} changed from {before} to {after}".lower()

    def only_in(first: list[object], second: list[object]) -> str:
        items = (item for item in first if item not in second)
        return "; ".join(
            " at ".join(item.values()) if isinstance(item, dict) else str(item) for item in items
        )

    changes = (("added", only_in(after, before)), ("removed", only_in(before, after)))
    return f"{name}: " + (", ".join(f"{verb} {items}" for verb, items in changes if items) or "reordered")
