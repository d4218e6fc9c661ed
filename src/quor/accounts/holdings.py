"""What goes on working for others after its owner has gone, and so needs a new one."""

from typing import Protocol

from quor.accounts.users import User


class Holding(Protocol):
    """One kind of thing, such as shared apps. `runtime.py` lists the kinds."""

    noun: str
    """For one of them, in lower case; an "s" makes it plural."""

    async def count_held(self, user_id: str) -> int: ...

    async def pause_held(self, user_id: str) -> None:
        """The user has been deactivated. It may be called twice, and after a crash not at all, so check
        `may_use` too before anything runs."""

    async def hand_over(self, user_id: str, heir: User) -> int:
        """Makes all of them the heir's, who is active, and returns how many there were."""
