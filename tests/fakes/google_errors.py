"""How the parts of the stand-in for Google say no."""

from tests.fakes.api import Failure, as_json


def refusal(status, reason, message, wait=None):
    errors = [{"domain": "usageLimits" if wait else "global", "reason": reason, "message": message}]
    body = {"error": {"code": status, "message": message, "errors": errors}}
    return Failure(as_json(body, status, wait and {"Retry-After": wait}))


def find(things, key):
    if key not in things:
        raise refusal(404, "notFound", f"Not found: {key}.")
    return things[key]
