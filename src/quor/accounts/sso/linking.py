"""From the provider's claims to an account, with its groups and its role."""

from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError
from sqlalchemy import Connection, func, select

from quor.accounts.invitations import invitation_to, join
from quor.accounts.sso.oidc import Claims, claim_at
from quor.accounts.sso.provider import Provider
from quor.accounts.tables import group_members, groups, invitations, sso_identities, users
from quor.accounts.users import DEACTIVATED, Email, User, after_losing_rank, insert_user, update_user
from quor.errors import Forbidden
from quor.store import new_id

_EMAIL: TypeAdapter[str] = TypeAdapter(Email)
_LONGEST_NAME, _MOST_GROUPS = 100, 1000


class Person(BaseModel):
    """Who the provider says has signed in."""

    issuer: str
    subject: str
    email: str | None
    verified: bool
    name: str
    groups: list[str] | None
    """None when they are not asked for, or too many for the provider to send."""


class Admission(NamedTuple):
    user: User
    changes: list[str]
    """What was done to the account, in words for the audit log."""


def person_in(claims: Claims, provider: Provider) -> Person:
    try:
        email = _EMAIL.validate_python(claims.get("email"))
    except ValidationError:
        email = None
    # Microsoft Entra ID has a claim of its own for this, and some providers send the word.
    verified = claims.get("email_verified", claims.get("xms_edov"))
    return Person(
        issuer=claims["iss"].rstrip("/"),
        subject=_plain(claims["sub"], exact=True),
        email=email,
        verified=bool(email) and (verified is True or verified == "true"),
        name=_plain(claims.get("name"))[:_LONGEST_NAME],
        groups=_groups_in(claims, provider.groups_claim),
    )


def admit(connection: Connection, provider: Provider, person: Person) -> Admission:
    """Raises `Forbidden`, with words for whoever tried."""
    if provider.domains and _verified_email(person).rpartition("@")[2] not in provider.domains:
        raise Forbidden(f"{person.email} is not in a domain that may sign in. Use your work account.")
    user, changes = _account(connection, provider, person)
    if person.verified and person.email != user.email and not _with_email(connection, person.email):
        update_user(connection, user.id, email=person.email)
        connection.execute(invitations.delete().filter_by(email=person.email))
        changes.append(f"address changed from {user.email}")
    if person.name:
        update_user(connection, user.id, name=person.name)
    if person.groups is not None:
        changes += _follow_groups(connection, user, person.groups, create=provider.create_groups)
        if provider.admin_group:
            claimed = provider.admin_group.lower() in map(str.lower, person.groups)
            changes += _follow_role(connection, user, admin=claimed)
    elif provider.groups_claim:
        changes.append("groups and role left as they were, since the provider had too many groups to send")
    return Admission(User(**connection.execute(users.select().filter_by(id=user.id)).one()._mapping), changes)


def link(connection: Connection, user: User, person: Person) -> None:
    identity = {"issuer": person.issuer, "subject": person.subject}
    if not connection.scalar(select(sso_identities.c.user_id).filter_by(**identity)):
        connection.execute(sso_identities.insert().values(**identity, user_id=user.id))


def _account(connection: Connection, provider: Provider, person: Person) -> Admission:
    known = users.select().join(sso_identities).filter_by(issuer=person.issuer)
    if row := connection.execute(known.filter_by(subject=person.subject)).first():
        user, changes = User(**row._mapping), []
    elif found := _with_email(connection, email := _verified_email(person)):
        # An address can pass to a new employee, who must not get the old one's sessions.
        if connection.execute(known.filter_by(user_id=found.id)).first():
            raise Forbidden(f"The account of {email} is linked to another identity. An admin can unlink it.")
        user, changes = found, ["linked by email address"]
    elif invitation := invitation_to(connection, email):
        user, changes = join(connection, invitation, person.name, None), ["invitation accepted"]
    elif provider.create_accounts:
        user, changes = insert_user(connection, email, person.name, "member", None), ["account created"]
    else:
        raise Forbidden(f"{email} has no account here. Ask an admin for an invitation.")
    if not user.active:
        raise Forbidden(DEACTIVATED)
    link(connection, user, person)
    return Admission(user, changes)


def _verified_email(person: Person) -> str:
    if person.email is None:
        raise Forbidden("The provider gave no email address. An admin can have it send the email claim.")
    if not person.verified:
        raise Forbidden(f"The provider does not say that {person.email} is verified. Verify it there first.")
    return person.email


def _with_email(connection: Connection, email: str | None) -> User | None:
    row = connection.execute(users.select().filter_by(email=email)).first()
    return User(**row._mapping) if row else None


def _follow_groups(connection: Connection, user: User, names: list[str], *, create: bool) -> list[str]:
    """Memberships that an admin made are never touched."""
    by_key = {name.lower(): name for name in names if len(name) <= _LONGEST_NAME}
    matching = select(groups.c.id, groups.c.name).where(func.lower(groups.c.name).in_(list(by_key)))
    wanted = {row.id: row.name for row in connection.execute(matching)}
    for key in sorted(by_key.keys() - set(map(str.lower, wanted.values()))) if create else ():
        wanted[group_id := new_id()] = by_key[key]
        connection.execute(groups.insert().values(id=group_id, name=by_key[key]))
    theirs = select(groups.c.id, groups.c.name, group_members.c.claimed).join(group_members)
    current = {row.id: row for row in connection.execute(theirs.filter_by(user_id=user.id))}
    changes = []
    for group_id, name in wanted.items():
        if group_id not in current:
            connection.execute(
                group_members.insert().values(group_id=group_id, user_id=user.id, claimed=True)
            )
            changes.append(f"joined {name}")
    for group_id, row in current.items():
        if row.claimed and group_id not in wanted:
            connection.execute(group_members.delete().filter_by(group_id=group_id, user_id=user.id))
            changes.append(f"left {row.name}")
    return changes


def _follow_role(connection: Connection, user: User, *, admin: bool) -> list[str]:
    if admin == (user.role == "admin"):
        return []
    if admin:
        update_user(connection, user.id, role="admin")
        return ["made an admin"]
    others = select(users.c.id).filter_by(role="admin", active=True).where(users.c.id != user.id)
    if not connection.scalar(others.limit(1)):
        return ["left an admin, as the only one, though not in the admin group"]
    update_user(connection, user.id, role="member")
    after_losing_rank(connection, user.id)
    return ["no longer an admin"]


def _groups_in(claims: Claims, name: str) -> list[str] | None:
    value = claim_at(claims, name)
    elsewhere = claims.get("_claim_names")
    if not name or (value is None and isinstance(elsewhere, dict) and name in elsewhere):
        return None
    # Many providers leave the claim out for somebody who is in no group.
    names = [*filter(None, map(_plain, value if isinstance(value, list) else [value]))]
    if len(names) > _MOST_GROUPS:
        raise Forbidden(f"The provider named over {_MOST_GROUPS:,} groups. An admin can have it send fewer.")
    return names


def _plain(value: object, *, exact: bool = False) -> str:
    text = value if isinstance(value, str) else ""
    if exact and not text.isprintable():
        raise Forbidden("The provider's name for this account is not plain text. Tell an admin.")
    return text if exact else "".join(filter(str.isprintable, " ".join(text.split())))
