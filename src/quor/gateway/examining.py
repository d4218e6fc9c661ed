"""Looks into the body of a request to an App, where its method and path do not tell enough. No I/O."""

from dataclasses import replace

from quor.gateway.operations import Unreadable, carries_any, operations_in
from quor.gateway.rules import Request
from quor.gateway.services import Service


def needs_examining(request: Request, service: Service) -> bool:
    return bool(service.credential_fields) or any(action.language for action in service.actions_at(request))


def examined(request: Request, service: Service, body: bytes, whole: bool) -> Request:
    """With what its body asks for, or with why it cannot be judged."""
    query, actions = request.target.partition("?")[2], service.actions_at(request)
    language = next((action.language for action in actions if action.language), None)
    if service.credential_fields:
        is_file = bool(actions) and all(action.takes_file for action in actions)
        if field := carries_any(service.credential_fields, query, b"" if is_file else body):
            return replace(request, flaw=f"Leave out `{field}`: the proxy signs you in to {service.title}.")
        if actions and not (whole or is_file):  # the field could stand in the part that was not read
            return replace(request, flaw="Its body may hold at most 1 MB. Send less at a time.")
    try:
        return replace(request, operations=operations_in(language, query, body, whole) if language else ())
    except Unreadable as error:
        return replace(request, flaw=str(error))
