"""Why a request did not get through. A program inside is sent the message with the status."""

from quor.errors import QuorError


class GatewayError(QuorError):
    status = 400


class Refused(GatewayError):
    """By policy, or by the user. The message says who can allow it."""

    status = 403


class Unreachable(GatewayError):
    status = 502
