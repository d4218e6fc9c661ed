"""`quor admin`: what whoever runs the machine can do without logging in."""

import asyncio
from typing import Any

import click
from pydantic import TypeAdapter, ValidationError

from quor.accounts import Email, Password
from quor.cli import keys, upkeep
from quor.errors import QuorError
from quor.runtime import open_runtime
from quor.settings import load_settings


@click.group("admin")
def command() -> None:
    """Manage this deployment's users, keys and data."""


for each in (upkeep.backup, upkeep.restore, upkeep.tidy, upkeep.erase_user):
    command.add_command(each)
for each in (keys.new_key, keys.rotate_key, keys.forget_secrets, keys.adopt_blobs):
    command.add_command(each)


@command.command("add-user")
@click.argument("email")
@click.option("--admin", is_flag=True, help="They may manage users and models.")
def add_user(email: str, admin: bool) -> None:
    """Add a user, and print an API token for them. For the web app, also run set-password."""
    email = _checked(Email, email, email)

    async def add() -> None:
        async with open_runtime(load_settings()) as runtime:
            user = await runtime.users.add(email, "admin" if admin else "member")
            click.echo((await runtime.tokens.issue(user.id, "api", "Made by quor admin"))[1])
            runtime.gateway.note_change(None, f"user {email}: added as {user.role}, with an API token")

    asyncio.run(add())


@command.command("set-password")
@click.argument("email")
def set_password(email: str) -> None:
    """Ask for a new password for a user, and log them out everywhere."""

    async def change() -> None:
        async with open_runtime(load_settings()) as runtime:
            user = await runtime.users.with_email(email.strip().lower())
            typed = click.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
            await runtime.users.set_password(user.id, _checked(Password, typed, "The password"))
            runtime.gateway.note_change(None, f"user {user.email}: new password")

    asyncio.run(change())


@command.command("allow-passwords")
def allow_passwords() -> None:
    """Let people log in with passwords again, when single sign-on is the only way in and has failed."""

    async def allow() -> None:
        async with open_runtime(load_settings()) as runtime:
            if await runtime.sign_on.allow_passwords():
                runtime.gateway.note_change(None, "single sign-on: passwords allowed again")
            click.echo("Passwords are allowed. If you have none, run `quor admin set-password EMAIL`.")

    asyncio.run(allow())


def _checked(kind: Any, value: str, name: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise QuorError(f"{name}: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
