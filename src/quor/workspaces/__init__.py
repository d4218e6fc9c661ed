"""Workspaces: folder trees that last, each with a sandbox that comes and goes."""

from quor.workspaces.workspace import Workspace, Workspaces

__all__ = ["Workspace", "Workspaces"]
