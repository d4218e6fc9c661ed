"""The tools that a model sees, one to a file."""

from quor.agent.tools.bash import Bash
from quor.agent.tools.edit_file import EditFile
from quor.agent.tools.read_file import ReadFile
from quor.agent.tools.tool import Tool
from quor.agent.tools.update_tasks import UpdateTasks
from quor.agent.tools.write_file import WriteFile

TOOLS: tuple[type[Tool], ...] = (Bash, ReadFile, WriteFile, EditFile, UpdateTasks)
