"""Asks the person at the terminal what a turn wants to know."""

import asyncio
import sys
import termios

from quor.cli.transcript import Transcript
from quor.errors import Conflict
from quor.gateway import Approval, Decision, Gateway

_NO_ANSWER = "No answer is coming. Make a sensible assumption, say what it is, and go on."
_POLL_SECONDS = 0.1
_CHOICES: dict[Decision, str] = {
    "once": "[o]nce",
    "session": "for this [s]ession",
    "web": "the whole public [w]eb for this session",
    "reject": "[r]eject",
}


async def answer_question(view: Transcript | None) -> str:
    """`view` is None when there is no terminal."""
    if view is None:
        return _NO_ANSWER
    await view.question_shown()
    with view.paused():
        return await read_line("> ") or _NO_ANSWER


async def answer_approvals(gateway: Gateway, session_id: str, view: Transcript) -> None:
    """Runs until it is cancelled. One that is answered on the page meanwhile is dropped here."""
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        for approval in (await gateway.approvals.pending(session_id))[:1]:
            with view.paused():
                view.show_approval(approval)
                asking = asyncio.create_task(choose(approval))
                try:
                    if (await gateway.approvals.wait(approval, float("inf"), asking.done)).decision is None:
                        await gateway.decide(approval, *asking.result(), None)
                except Conflict:
                    pass
                finally:
                    asking.cancel()


async def choose(approval: Approval) -> tuple[Decision, str]:
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed before the question does not answer it
    while True:
        typed = await read_line(f"Allow {', '.join(_CHOICES[each] for each in approval.choices)}? ")
        if typed is None:
            return "reject", ""
        for choice in approval.choices:
            if typed.lower() in (choice, choice[0]):
                return choice, (await read_line("Why not (optional)? ") or "") if choice == "reject" else ""


async def read_line(prompt: str) -> str | None:
    """Without holding up the event loop or Ctrl-C. None at the end of input."""
    print(prompt, end="", flush=True)
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    line = sys.stdin.readline()
    return line.strip() if line else None
