"""Notices a model that has lost its way, and tells it; gives up on one that will not be told."""

import itertools
from collections.abc import Callable

from quor.agent.conversation import Conversation, Step
from quor.errors import QuorError

_MOST_EMPTY, _MOST_CUT, _MOST_FAILED_ALIKE = 4, 6, 6


class Stuck(QuorError):
    pass


def advise(conversation: Conversation) -> str | None:
    if not conversation.steps or conversation.steps[-1].advised:
        return None
    step = conversation.steps[-1]

    def streak(test: Callable[[Step], bool]) -> int:
        return sum(1 for _ in itertools.takewhile(test, reversed(conversation.steps)))

    if step.reply.cut and not step.calls:
        if streak(lambda each: each.reply.cut) >= _MOST_CUT:
            raise Stuck(
                f"{_MOST_CUT} replies in a row ran into the model's token limit. Ask for less at once."
            )
        return "Your reply was cut off at the token limit. Go on from where it stopped, in shorter steps."
    if not step.calls:
        if streak(lambda each: not each.calls and not each.reply.text.strip()) >= _MOST_EMPTY:
            raise Stuck(f"The model sent {_MOST_EMPTY} empty replies in a row. Try again, or use another.")
        return "Your reply was empty. Go on with the work, or, if it is done, say what you made."
    repeats = sum(_signature(each) == _signature(step) for each in conversation.steps)
    if all(call.result and call.result.status == "error" for call in step.calls) and repeats > 1:
        if streak(lambda each: _signature(each) == _signature(step)) >= _MOST_FAILED_ALIKE:
            raise Stuck(
                f"The model made the same failing call {_MOST_FAILED_ALIKE} times in a row. "
                "Give it a hint, or use a stronger model."
            )
        return "You repeated a call, and it failed the same way. Read the error, and change your approach."
    if repeats in (3, 6, 9):
        return (
            f"You have repeated the same call {repeats} times with the same result. Unless you are "
            "waiting for something, use what you have learned and take a different step."
        )
    return None


def _signature(step: Step) -> list[tuple[str, object, str | None]]:
    return [
        (call.part.tool_name, call.part.args, call.result.text if call.result else None)
        for call in step.calls
    ]
