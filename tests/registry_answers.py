"""Asking pip and npm takes over a second, so tests with the same settings share the real answers."""

import os
import re

from quor.gateway.registries import _ask

_PACKAGE_SETTINGS = re.compile(r"PIP_|npm_config_|HOME$", re.IGNORECASE)
_ANSWERS = {}


def ask_once(*command):
    key = (command, *sorted(item for item in os.environ.items() if _PACKAGE_SETTINGS.match(item[0])))
    if key not in _ANSWERS:
        _ANSWERS[key] = _ask(*command)
    return _ANSWERS[key]
