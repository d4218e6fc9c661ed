"""What a turn has to show for itself, worked out without the model, whose budget may be spent."""

from datetime import datetime

from quor.agent import History
from quor.sandbox import OUTPUTS, Sandbox

_MOST_OUTPUTS_NAMED = 50
_CLOCK_TICK_NS = 10_000_000


async def outputs_since(sandbox: Sandbox, start: datetime) -> list[str]:
    since = start.timestamp() * 1e9 - _CLOCK_TICK_NS
    entries = await sandbox.files.list(OUTPUTS, recursive=True)
    changed = [entry for entry in entries if entry.kind == "file" and entry.modified_ns > since]
    return [f"{OUTPUTS}/{entry.path}" for entry in changed[:_MOST_OUTPUTS_NAMED]]


def summarise(history: History, outputs: list[str]) -> str:
    """In Markdown."""
    conversation = history.of(None)
    parts = []
    for heading, done in (("Done", True), ("Still to do", False)):
        if titles := [task.title for task in conversation.tasks if (task.status == "done") == done]:
            parts.append(f"**{heading}**\n" + "\n".join(f"- {title}" for title in titles))
    if said := next(
        (step.reply.text for step in reversed(conversation.steps) if step.reply.text.strip()), ""
    ):
        parts.append(f"**Last note**\n\n{said.strip()[:1000]}")
    files = f"{len(outputs)} file{'s' * (len(outputs) != 1)}" if outputs else "nothing yet"
    return "\n\n".join([*parts, f"{history.spend.steps} steps were taken, with {files} in `outputs/`."])
