"""`quor logout`: points the commands back at this machine."""

import asyncio

import click

from quor.cli import complain
from quor.cli.client.api import connect
from quor.cli.client.logins import Login, login_file, saved_login
from quor.errors import QuorError


@click.command("logout")
def command() -> None:
    """Forget the server. A token that `quor login` made is revoked."""
    if login := saved_login():
        login_file().unlink()
        asyncio.run(revoke(login))
    click.echo(f"Logged out of {login.url}." if login else "You were not logged in.")


async def revoke(login: Login) -> None:
    """A token that the user pasted may be in use elsewhere, and is left alone."""
    if login.token_id:
        try:
            async with connect(login) as api:
                await api.call("DELETE", f"/tokens/{login.token_id}")
        except QuorError:
            complain(
                f"The token for {login.url} could not be revoked. If it is still listed there, delete it."
            )
