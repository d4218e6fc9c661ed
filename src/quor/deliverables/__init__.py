"""Opens finished work as its reader would. Whatever parses a file does so inside a sandbox."""

from quor.deliverables.artifacts import (
    App,
    Artifact,
    Listener,
    artifacts_in,
    list_outputs,
    read_app,
    read_app_to_share,
)
from quor.deliverables.checks import Finding, Report, can_check, check_app, check_file
from quor.deliverables.export import ExportError, export_docx
from quor.deliverables.pages import Page, RenderError, can_render, render_page
from quor.deliverables.sheets import Cell, Sheet, SheetError, is_workbook, read_sheet

__all__ = [
    "App",
    "Artifact",
    "Cell",
    "ExportError",
    "Finding",
    "Listener",
    "Page",
    "RenderError",
    "Report",
    "Sheet",
    "SheetError",
    "artifacts_in",
    "can_check",
    "can_render",
    "check_app",
    "check_file",
    "export_docx",
    "is_workbook",
    "list_outputs",
    "read_app",
    "read_app_to_share",
    "read_sheet",
    "render_page",
]
