"""The `quor` command. Imports are most of a short `quor exec`, so each waits until it is needed."""

import gc
import sys

from quor.errors import QuorError


def complain(message: object) -> None:
    print(f"quor: {message}", file=sys.stderr, flush=True)


def report_skipped(skipped: list[str]) -> None:
    if skipped:
        names = ", ".join(map(ascii, skipped[:5])) + (" and more" if len(skipped) > 5 else "")
        complain(f"Links, devices and .git folders are not copied out: {names}.")


def main() -> None:
    gc.set_threshold(50_000)  # the default collects hundreds of times during a library's import, for nothing
    try:
        match sys.argv[1:]:
            case ["exec", "--", _, *_]:  # there is no option for Click to parse
                from quor.cli.launching import exit_with

                exit_with(tuple(sys.argv[3:]))
            case _:
                from quor.cli.group import quor

                quor()
    except QuorError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename or 'A file could not be used'}: {error.strerror}.")
        sys.exit(1)
