"""Why a request did not get through. A program inside is sent the message with the status."""

from quor.errors import QuorError


class GatewayError(QuorError):
    status = 400


class Refused(GatewayError):
    """By policy, or by the user. The message says who can allow it."""

    status = 403


class Revoked(Refused):
    def __init__(self, destination: object) -> None:
        super().__init__(f"The connection to {destination} is no longer allowed. Connect again.")


class Unreachable(GatewayError):
    status = 502
