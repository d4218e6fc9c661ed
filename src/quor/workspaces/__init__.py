"""Workspaces: folder trees that last, each with a sandbox that comes and goes, and their checkpoints."""

from quor.workspaces.archive import archive
from quor.workspaces.pool import Workspaces
from quor.workspaces.workspace import SandboxStatus, Workspace

__all__ = ["SandboxStatus", "Workspace", "Workspaces", "archive"]
