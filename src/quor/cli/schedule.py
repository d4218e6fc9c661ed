"""`quor schedule`: prompts that a server runs at set times."""

import os
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

import click

from quor.cli.client.api import Api
from quor.cli.client.commands import Reply, columns, confirm, replying, yes_option
from quor.cli.client.names import Found, complete_directory, find_directory, only, starting
from quor.cron import Timing

_schedule_argument = click.argument("schedule")
_timezone_option = click.option(
    "--timezone", metavar="TZ", help="Such as Europe/Berlin; else this machine's."
)


@click.group("schedule")
def command() -> None:
    """Run a prompt at set times, while a server is up. SCHEDULE is a name, or the start of an id."""


@command.command("preview")
@click.argument("cron")
@_timezone_option
@click.option("--after", metavar="ISO", help="Otherwise now. With no offset, it is in that time zone.")
@click.option("--count", type=click.IntRange(1, 10_000), default=5, show_default=True, metavar="N")
def preview(cron: str, timezone: str | None, after: str | None, count: int) -> None:
    """Print the next times that a cron expression comes round."""
    timing = Timing(cron, timezone or _own_zone())
    try:
        start = datetime.now(UTC) if after is None else datetime.fromisoformat(after)
    except ValueError:
        raise click.BadParameter(
            "give one such as 2027-03-27T12:00:00+01:00.", param_hint="--after"
        ) from None
    for each in timing.after(start if start.tzinfo else start.replace(tzinfo=timing.zone), count):
        click.echo(each.isoformat())


@command.command("list")
@replying
async def list_schedules(api: Api) -> Reply:
    """Your schedules, with when each runs next and how it last went."""
    found = await api.get("/schedules")
    rows = (
        [
            *(each["id"], each["name"], each["cron"]),
            _when(each["next_run_at"], each) if each["next_run_at"] else "paused",
            each["last_run"]["status"] if each["last_run"] else "",
            each["problem"] or each["pause_reason"],
        ]
        for each in found
    )
    return Reply(found, columns(rows))


@command.command("add")
@click.argument("name")
@click.argument("cron")
@click.argument("prompt")
@_timezone_option
@click.option("--model", metavar="PROVIDER:NAME", help="Otherwise the directory's, or the default.")
@click.option("--skill", "skills", multiple=True, metavar="NAME", help="A Skill to follow.")
@click.option("--app", "apps", multiple=True, metavar="ID", help="An App to use.")
@click.option(
    "--attach", multiple=True, type=click.Path(True, dir_okay=False, path_type=Path), metavar="FILE"
)
@click.option("--grant", "grants", multiple=True, help="'host NAME', 'action APP: NAME' or 'web'.")
@click.option("--directory", metavar="NAME", shell_complete=complete_directory, help="Keep its files there.")
@click.option("--republish", "share_id", metavar="ID", help="A shared app, by the id in its link.")
@replying
async def add(
    api: Api, timezone: str | None, attach: tuple[Path, ...], directory: str | None, **plan: object
) -> Reply:
    """Make a schedule, and print its id."""
    directory_id = (await find_directory(api, directory))["id"] if directory else None
    made = await api.post(
        "/schedules", **plan, timezone=timezone or _own_zone(), directory_id=directory_id, paused=True
    )
    route = f"/schedules/{made['id']}"
    try:
        for path in attach:
            with path.open("rb") as file:
                await api.call("POST", f"{route}/files", files={"file": (path.name, file)})
    except Exception:
        await api.call("DELETE", route)
        raise
    await api.post(f"{route}/resume")
    return Reply(await api.get(route), [made["id"]])


@command.command("run")
@_schedule_argument
@replying
async def run(api: Api, schedule: str) -> Reply:
    """Have the server run it now, and print the id of the run's session."""
    made = await api.post(f"/schedules/{(await _find(api, schedule))['id']}/runs")
    return Reply(made, [made["session_id"]])


@command.command("pause")
@_schedule_argument
@replying
async def pause(api: Api, schedule: str) -> Reply:
    """Stop it from running until it is resumed."""
    return Reply(await _switch(api, schedule, "pause"), ["Paused."])


@command.command("resume")
@_schedule_argument
@replying
async def resume(api: Api, schedule: str) -> Reply:
    """Let it run again, from its next time."""
    found = await _switch(api, schedule, "resume")
    return Reply(found, [f"It runs next at {_when(found['next_run_at'], found)}."])


@command.command("history")
@_schedule_argument
@click.option("--limit", type=click.IntRange(1, 500), default=20, show_default=True, metavar="N")
@replying
async def history(api: Api, schedule: str, limit: int) -> Reply:
    """Its latest runs, each with its session."""
    found = await _find(api, schedule)
    runs = await api.get(f"/schedules/{found['id']}/runs", limit=limit)
    rows = (
        [_when(each["due_at"], found), each["status"], each["session_id"] or "-", each["detail"][:200]]
        for each in runs
    )
    return Reply(runs, columns(rows))


@command.command("grant")
@_schedule_argument
@click.argument("approval")
@replying
async def grant(api: Api, schedule: str, approval: str) -> Reply:
    """Allow what a run asked for, then and in later runs. `quor approvals` lists the ids."""
    route = f"/schedules/{(await _find(api, schedule))['id']}"
    asked = only(starting(await api.get("/approvals"), approval), "approval", approval, "None such waits.")
    await api.post(f"{route}/grants", approval_id=asked["id"])
    return Reply(await api.get(route), [f"Allowed for the schedule: {asked['scope']}"])


@command.command("delete")
@_schedule_argument
@yes_option
@replying
async def delete(api: Api, schedule: str, yes: bool) -> Reply:
    """Delete it, with the sessions of its runs."""
    found = await _find(api, schedule)
    await confirm(f"delete the schedule {found['name']} and the sessions of its runs", yes)
    await api.call("DELETE", f"/schedules/{found['id']}")
    return Reply({"deleted": found["id"]}, [f"Deleted {found['name']}."])


async def _find(api: Api, name: str) -> Found:
    every = await api.get("/schedules")
    found = [each for each in every if each["name"].casefold() == name.casefold()] or starting(every, name)
    return only(found, "schedule", name, "Pick one from: quor schedule list")


async def _switch(api: Api, name: str, act: str) -> Found:
    route = f"/schedules/{(await _find(api, name))['id']}"
    await api.post(f"{route}/{act}")
    found: Found = await api.get(route)
    return found


def _when(moment: str, schedule: Found) -> str:
    return f"{datetime.fromisoformat(moment).astimezone(ZoneInfo(schedule['timezone'])):%Y-%m-%d %H:%M %Z}"


def _own_zone() -> str:
    named = os.environ.get("TZ", "").lstrip(":") or os.path.realpath("/etc/localtime")
    name = named.rpartition("zoneinfo/")[2]
    return name if name in available_timezones() - {"localtime"} else "UTC"
