"""The tools that a model sees, one to a file."""

from collections.abc import Sequence

from quor.agent.tool import Tool
from quor.agent.tools.ask_user import AskUser
from quor.agent.tools.bash import Bash
from quor.agent.tools.browser import Browser
from quor.agent.tools.delegate import Delegate
from quor.agent.tools.edit_file import EditFile
from quor.agent.tools.find_actions import FindActions
from quor.agent.tools.generate_image import generate_image_by
from quor.agent.tools.read_file import ReadFile
from quor.agent.tools.search_services import SearchService
from quor.agent.tools.update_tasks import UpdateTasks
from quor.agent.tools.use_app import UseApp
from quor.agent.tools.web_fetch import WebFetch
from quor.agent.tools.web_search import web_search_by
from quor.agent.tools.write_file import WriteFile

APP_TOOLS = (FindActions, UseApp)

__all__ = ["APP_TOOLS", "SearchService", "generate_image_by", "tools_for"]


def tools_for(
    *, small_model: bool, attended: bool, search: SearchService | None = None, more: Sequence[type[Tool]] = ()
) -> list[type[Tool]]:
    """`more` are those that the deployment or the user has set up."""
    tools: list[type[Tool]] = [Bash, ReadFile, WriteFile, EditFile, UpdateTasks, WebFetch]
    if search:
        tools.append(web_search_by(search))
    if small_model:  # each tool costs it seconds of reading, and it would not use these well
        return tools
    return [*tools, Browser, *more, Delegate, *([AskUser] if attended else [])]
