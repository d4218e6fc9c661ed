"""Looks into the body of a request to an App, where its method and path do not tell enough. No I/O."""

from dataclasses import replace

from quor.gateway.operations import Unreadable, carries_any, operations_in
from quor.gateway.rules import Request
from quor.gateway.services import Service


def needs_examining(request: Request, service: Service) -> bool:
    return bool(service.credential_fields) or any(action.language for action in service.actions_at(request))


def examined(request: Request, service: Service, body: bytes, whole: bool) -> Request:
    """With what its body asks for, or with why it cannot be judged."""
    query = request.target.partition("?")[2]
    language = next((action.language for action in service.actions_at(request) if action.language), None)
    if field := carries_any(service.credential_fields, query, body):
        return replace(request, flaw=f"Leave out `{field}`: the proxy signs you in to {service.title}.")
    try:
        return replace(request, operations=operations_in(language, query, body, whole) if language else ())
    except Unreadable as error:
        return replace(request, flaw=str(error))
