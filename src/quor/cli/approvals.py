"""`quor approvals`: what turns are waiting to be allowed."""

from collections.abc import Iterator

import click

from quor.cli.client.api import Api
from quor.cli.client.commands import Reply, replying
from quor.cli.client.names import Found, complete_session, find_session, only, starting

_approval_argument = click.argument("approval", metavar="ID")


@click.group("approvals")
def command() -> None:
    """See what waits for your approval, and answer it."""


@command.command("list")
@click.option("--session", metavar="ID", shell_complete=complete_session, help="Only this session's.")
@replying
async def list_approvals(api: Api, session: str | None) -> Reply:
    """Those that wait, each with exactly what would be done."""
    waiting = await api.get("/approvals")
    if session is not None:
        session_id = (await find_session(api, session))["id"]
        waiting = [each for each in waiting if each["session_id"] == session_id]
    return Reply(waiting, (line for each in waiting for line in _describe(each)))


def _describe(approval: Found) -> Iterator[str]:
    yield f"{approval['id']}  {approval['title']}  (session {approval['session_id']})"
    yield f"  {approval['why']}"
    yield from (f"  │ {line}" for line in approval["detail"].split("\n"))


@command.command("allow")
@_approval_argument
@click.option("--for-session", is_flag=True, help="Allow that host, tool or action for the whole session.")
@replying
async def allow(api: Api, approval: str, for_session: bool) -> Reply:
    """Allow it, this once."""
    if for_session:
        return await _answer(api, approval, "Allowed for the session", decision="session")
    return await _answer(api, approval, "Allowed once", decision="once")


@command.command("reject")
@_approval_argument
@click.option("--reason", default="", metavar="TEXT", help="The agent is told it.")
@replying
async def reject(api: Api, approval: str, reason: str) -> Reply:
    """Refuse it. The turn goes on without."""
    return await _answer(api, approval, "Rejected", decision="reject", reason=reason)


async def _answer(api: Api, name: str, done: str, **answer: str) -> Reply:
    found = starting(await api.get("/approvals"), name)
    approval = only(found, "waiting approval", name, "It may have been answered. See: quor approvals list")
    decided = await api.post(f"/approvals/{approval['id']}", **answer)
    lines = [f"{done}: {decided['title']}"]
    if not api.login:
        lines.append(
            f"If no server or command is running its turn: quor sessions follow {decided['session_id']}"
        )
    return Reply(decided, lines)
