"""Puts every change that an admin makes in the audit log, whether or not its route says so.

A route may word its change with `note_change`. If it does not, the words are made from its name and its body.
"""

from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress

from fastapi import Request
from fastapi.routing import APIRoute

from quor.accounts import User
from quor.cluster import Elsewhere
from quor.gateway import Gateway
from quor.gateway.changes import Named, Occasion

# Any other text may be a secret, so only its field is named.
_SHOWN = {"id", "name", "email", "role", "scope", "kind", "provider", "model", "binding", "state"}
_SHOWN |= {"host", "security", "sender"}
# Every member can do these to what is shared with them.
_NO_POWER = ("/copy", "/ticket")


@asynccontextmanager
async def auditing(request: Request, gateway: Gateway, caller: User) -> AsyncIterator[None]:
    if request.method in ("GET", "HEAD"):
        yield
        return
    changes, route, ids = gateway.changes, request.scope["route"], request.path_params
    path = request.scope["path"]
    occasion = Occasion(caller.id, request.method, _template(route), await changes.name(ids))
    admin_route = caller.role == "admin" and path.startswith("/api/admin/")
    with changes.during(occasion):
        try:
            yield
        except Elsewhere:  # it is that server's to record
            raise
        except BaseException:
            if admin_route:  # it may have got half way
                changes.note(caller.id, describe(route.name, ids.values(), {}), "failed")
            raise
        else:
            power = not route.path_format.endswith(_NO_POWER) and _by_rank(caller, occasion.about.values())
            if (admin_route or power) and not occasion.noted:
                changes.note(caller.id, describe(route.name, ids.values(), await _fields(request, route)))
        finally:
            if occasion.noted:
                await gateway.audit.flush()


def describe(route_name: str, subjects: Collection[str], fields: Mapping[str, object]) -> str:
    """Such as "change user ada@example.com: role admin, new password"."""
    said = ", ".join(_say(name, value) for name, value in fields.items())
    return f"{route_name.replace('_', ' ')} {', '.join(map(str, subjects))}".strip() + (said and f": {said}")


def _say(field: str, value: object) -> str:
    name = field.replace("_", " ")
    match value:
        case bool():
            return f"{name} {'on' if value else 'off'}"
        case None | "" | []:
            return f"no {name}"
        case int() | float():
            return f"{name} {value}"
        case str() if field in _SHOWN:
            return f"{name} {value[:200]}"
        case list():
            return f"{name} ({len(value)})"
    return f"new {name}"


def _by_rank(caller: User, about: Collection[Named]) -> bool:
    """Whether an admin is changing what is somebody else's, or everyone's."""
    others = (each.for_everyone or each.owner_id != caller.id for each in about if each.owned)
    return caller.role == "admin" and any(others)


def _template(route: APIRoute) -> str:
    return route.path_format.removeprefix("/api")


async def _fields(request: Request, route: APIRoute) -> dict[str, object]:
    """Of the body, those that the route declares."""
    declared = getattr(route.body_field and route.body_field.field_info.annotation, "model_fields", ())
    with suppress(ValueError, RuntimeError):
        if declared and isinstance(body := await request.json(), dict):
            return {name: value for name, value in body.items() if name in declared}
    return {}
