"""Workspaces: folder trees that last, each with a sandbox that comes and goes, and their checkpoints."""

from quor.workspaces.archive import Member, archive, members_of, pack, text_member
from quor.workspaces.intake import Incoming, at_most, clean_path, unzip
from quor.workspaces.pool import Workspaces
from quor.workspaces.scratch import Scratch, open_scratch
from quor.workspaces.shelf import Contents, Shelved, fill
from quor.workspaces.workspace import SandboxStatus, Workspace

__all__ = [
    "Contents",
    "Incoming",
    "Member",
    "SandboxStatus",
    "Scratch",
    "Shelved",
    "Workspace",
    "Workspaces",
    "archive",
    "at_most",
    "clean_path",
    "fill",
    "members_of",
    "open_scratch",
    "pack",
    "text_member",
    "unzip",
]
