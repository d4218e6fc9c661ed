"""The name that a TLS client asks for."""

import ssl
import sys
from collections.abc import Callable


def on_server_name(context: ssl.SSLContext, check: Callable[[str | None], int | None]) -> None:
    """`check` may return an alert. A name that is not ASCII fails the handshake before it is asked."""
    context.sni_callback = lambda session, name, context: check(name)
    if not isinstance(sys.unraisablehook, _Quiet):
        sys.unraisablehook = _Quiet()


class _Quiet:
    """`ssl` prints a traceback for each such name, and this hook is the only place to stop that."""

    def __init__(self) -> None:
        self._report = sys.unraisablehook

    def __call__(self, failure: "sys.UnraisableHookArgs") -> None:
        error = failure.exc_value
        if not (isinstance(error, UnicodeDecodeError) and error.encoding == "ascii"):
            self._report(failure)
