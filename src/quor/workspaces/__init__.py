"""Workspaces: folder trees that last, each with a sandbox that comes and goes, and their checkpoints."""

from quor.workspaces.archive import Member, archive, members_of, pack, text_member
from quor.workspaces.changes import Change, Tree, changes_between, take_back
from quor.workspaces.checkpoints import Checkpoint, Checkpoints
from quor.workspaces.directories import Directories, Directory, DirectoryName, DirectorySettings
from quor.workspaces.intake import Incoming, at_most, clean_path, unzip
from quor.workspaces.pool import Workspaces
from quor.workspaces.scratch import Scratch, open_scratch
from quor.workspaces.shelf import Contents, Shelved, fill
from quor.workspaces.survey import Item
from quor.workspaces.workspace import Availability, SandboxStatus, Workspace

__all__ = [
    "Availability",
    "Change",
    "Checkpoint",
    "Checkpoints",
    "Contents",
    "Directories",
    "Directory",
    "DirectoryName",
    "DirectorySettings",
    "Incoming",
    "Item",
    "Member",
    "SandboxStatus",
    "Scratch",
    "Shelved",
    "Tree",
    "Workspace",
    "Workspaces",
    "archive",
    "at_most",
    "changes_between",
    "clean_path",
    "fill",
    "members_of",
    "open_scratch",
    "pack",
    "take_back",
    "text_member",
    "unzip",
]
