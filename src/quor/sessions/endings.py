"""What a turn has to show for itself, worked out without the model, whose budget may be spent."""

from datetime import datetime

from quor.agent import History
from quor.deliverables import artifacts_in
from quor.sandbox import Sandbox

_MOST_OUTPUTS_NAMED = 50
_CLOCK_TICK = 0.01


async def outputs_since(sandbox: Sandbox, start: datetime) -> list[str]:
    artifacts = await artifacts_in(sandbox)
    changed = [each.path for each in artifacts if each.modified > start.timestamp() - _CLOCK_TICK]
    return sorted(changed[:_MOST_OUTPUTS_NAMED])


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
