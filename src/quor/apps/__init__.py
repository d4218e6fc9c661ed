"""Apps and MCP servers: what they are, who is signed in to them, and calling their actions."""

from quor.apps.adding import NewApi, NewMcpServer, add_api, add_mcp_server
from quor.apps.apps import Apps, find_action
from quor.apps.calling import MOST_BYTES, AppError, Call, OutcomeUnknown, ToolAnswer
from quor.apps.connections import Connection, NotConnected
from quor.apps.definition import Action, Definition, Effect
from quor.apps.guide import describe_actions, describe_apps
from quor.apps.registry import OTHERWISE, App

__all__ = [
    "MOST_BYTES",
    "OTHERWISE",
    "Action",
    "App",
    "AppError",
    "Apps",
    "Call",
    "Connection",
    "Definition",
    "Effect",
    "NewApi",
    "NewMcpServer",
    "NotConnected",
    "OutcomeUnknown",
    "ToolAnswer",
    "add_api",
    "add_mcp_server",
    "describe_actions",
    "describe_apps",
    "find_action",
]
