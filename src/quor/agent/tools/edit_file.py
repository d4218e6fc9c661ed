import re

from pydantic import Field

from quor.agent.context import Agent
from quor.agent.tool import Outcome, Tool, ToolError


class EditFile(Tool):
    """Replace one passage of a file. `old` must match the file exactly, and in only one place."""

    name = "edit_file"

    path: str = Field(min_length=1)
    old: str = Field(min_length=1)
    new: str

    def describe(self) -> tuple[str, str]:
        return f"Edit {self.path}", f"Replace:\n{self.old}\n\nWith:\n{self.new}"

    async def run(self, agent: Agent, call_id: str) -> Outcome:
        sandbox = await agent.workspace.sandbox()
        async with agent.workspace.editing:
            edited, line = replace_once(await sandbox.files.read(self.path), self.old, self.new)
            await sandbox.files.write(self.path, edited)
        return Outcome(f"Edited {self.path} at line {line}.")


def replace_once(content: bytes, old: str, new: str) -> tuple[bytes, int]:
    """Works on bytes, so the rest of the file is untouched whatever its encoding. A line break in `old`
    matches either kind, and `new` takes the kind that the file has there. Also returns the line's number."""
    pattern = re.compile(rb"(?:\r\n|(?<!\r)\n)".join(map(re.escape, _lines(old))))
    match = pattern.search(content)
    if not match:
        raise ToolError(f"`old` is not in the file, so nothing changed. {_hint(content, old)}")
    line = content.count(b"\n", 0, match.start()) + 1
    if second := pattern.search(content, match.start() + (2 if match[0].startswith(b"\r\n") else 1)):
        other = content.count(b"\n", 0, second.start()) + 1
        raise ToolError(
            f"`old` matches more than once (lines {line} and {other}), so nothing changed. "
            "Include enough of the surrounding text to pick one place."
        )
    nearest = max(content.find(b"\n", match.start()), content.rfind(b"\n", 0, match.start()))
    ending = b"\r\n" if nearest > 0 and content[nearest - 1] == ord("\r") else b"\n"
    return content[: match.start()] + ending.join(_lines(new)) + content[match.end() :], line


def _lines(text: str) -> list[bytes]:
    return re.split(rb"\r?\n", text.encode())


def _hint(content: bytes, old: str) -> str:
    if "\ufffd" in old:
        return "\ufffd stands for bytes that are not UTF-8; choose a passage without one."
    if b"".join(old.encode().split()) in content.translate(None, b" \t\r\n"):
        return "It is there with different spacing or indentation; copy it exactly."
    return "Read the file again, and copy the passage exactly."
