"""The names that `quor.sandbox` shows."""

from quor.sandbox.backends.choice import backend, backend_name
from quor.sandbox.connection import Stream
from quor.sandbox.errors import FileError, LimitExceeded, SandboxError, SandboxStopped, StartError
from quor.sandbox.files import Entry, Files
from quor.sandbox.inputs import ATTACHMENTS, OUTPUTS, Inputs, free_attachment_path
from quor.sandbox.limits import Limit, Limits, Load, RunningProcess, Usage, format_size, parse_size
from quor.sandbox.outfit import Egress, View
from quor.sandbox.sandbox import Result, Sandbox
from quor.sandbox.storage import delete_storage, measure_storage
from quor.sandbox.terminal import Pty, Size
from quor.sandbox.transfer import Export, copy_in, copy_out, prepare_destination

__all__ = [
    "ATTACHMENTS",
    "OUTPUTS",
    "Egress",
    "Entry",
    "Export",
    "FileError",
    "Files",
    "Inputs",
    "Limit",
    "LimitExceeded",
    "Limits",
    "Load",
    "Pty",
    "Result",
    "RunningProcess",
    "Sandbox",
    "SandboxError",
    "SandboxStopped",
    "Size",
    "StartError",
    "Stream",
    "Usage",
    "View",
    "backend",
    "backend_name",
    "copy_in",
    "copy_out",
    "delete_storage",
    "format_size",
    "free_attachment_path",
    "measure_storage",
    "parse_size",
    "prepare_destination",
]
