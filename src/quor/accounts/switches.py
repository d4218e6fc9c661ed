"""Whom Sandbox is on for.

A user's own switch decides. Without one their groups' do, and there off beats on. Otherwise the
organization's does, which is on until an admin turns it off.
"""

from typing import Any

from sqlalchemy import ColumnElement, FromClause, case, exists, false, func, select, true

from quor.accounts.tables import group_members, groups, organization, users

SANDBOX_OFF = "Sandbox is not turned on for your account. Ask an admin to turn it on."
# Made once, since an alias copies every column.
_USER, _MEMBERSHIP, _GROUP = users.alias(), group_members.alias(), groups.alias()


def sandbox_on(user: FromClause = users) -> ColumnElement[bool]:
    """For a query that selects from `users`, or from that alias of it."""

    def a_group_says(on: bool) -> ColumnElement[bool]:
        theirs = (_MEMBERSHIP.c.user_id == user.c.id) & (_MEMBERSHIP.c.group_id == _GROUP.c.id)
        return exists().where(theirs, _GROUP.c.sandbox == on).correlate_except(_MEMBERSHIP, _GROUP)

    for_everyone = select(organization.c.sandbox).correlate(None).scalar_subquery()
    return case(
        (user.c.sandbox.is_not(None), user.c.sandbox),
        (a_group_says(False), false()),
        (a_group_says(True), true()),
        else_=func.coalesce(for_everyone, true()),
    )


def may_use(user_id: ColumnElement[Any] | str) -> ColumnElement[bool]:
    """That user is active, and Sandbox is on for them. False for null."""
    return exists().where(_USER.c.id == user_id, _USER.c.active, sandbox_on(_USER)).correlate_except(_USER)
