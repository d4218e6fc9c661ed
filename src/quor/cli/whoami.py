"""`quor whoami`: where the commands work, and as whom."""

import click

from quor.cli.client.api import Api
from quor.cli.client.commands import Reply, replying
from quor.folders import data_folder


@click.command("whoami")
@replying
async def command(api: Api) -> Reply:
    """Say which server you are logged in to, and as whom."""
    if not api.login:
        said = f"Not logged in: working on this machine, in {data_folder()}, as its operator."
        return Reply({"url": None, "home": str(data_folder()), "user": None}, [said])
    user = await api.get("/me")
    said = f"{user['email']} ({user['role']}) at {api.login.url}"
    return Reply({"url": api.login.url, "home": None, "user": user}, [said])
