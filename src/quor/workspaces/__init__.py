"""Workspaces: folder trees that last, each with a sandbox that comes and goes, and their checkpoints."""

from quor.workspaces.archive import Member, archive, members_of, pack, text_member
from quor.workspaces.budget import Budgets, machine_cores
from quor.workspaces.changes import Change, Tree, changes_between, take_back
from quor.workspaces.checkpoints import Checkpoint, Checkpoints
from quor.workspaces.directories import Directories, Directory, DirectoryName, DirectorySettings
from quor.workspaces.intake import Incoming, at_most, clean_path, unzip
from quor.workspaces.jobs import purpose_of, with_descendants
from quor.workspaces.pool import Workspaces
from quor.workspaces.scratch import Scratch, open_scratch
from quor.workspaces.shelf import Contents, Shelved, fill
from quor.workspaces.standing import Allowance, Binding, MySandboxStatus, Standing, Standings
from quor.workspaces.survey import Item
from quor.workspaces.terminals import Ending, Terminal
from quor.workspaces.toolbox import InstalledTool, Toolbox
from quor.workspaces.workspace import Availability, SandboxStatus, Workspace

__all__ = [
    "Allowance",
    "Availability",
    "Binding",
    "Budgets",
    "Change",
    "Checkpoint",
    "Checkpoints",
    "Contents",
    "Directories",
    "Directory",
    "DirectoryName",
    "DirectorySettings",
    "Ending",
    "Incoming",
    "InstalledTool",
    "Item",
    "Member",
    "MySandboxStatus",
    "SandboxStatus",
    "Scratch",
    "Shelved",
    "Standing",
    "Standings",
    "Terminal",
    "Toolbox",
    "Tree",
    "Workspace",
    "Workspaces",
    "archive",
    "at_most",
    "changes_between",
    "clean_path",
    "fill",
    "machine_cores",
    "members_of",
    "open_scratch",
    "pack",
    "purpose_of",
    "take_back",
    "text_member",
    "unzip",
    "with_descendants",
]
