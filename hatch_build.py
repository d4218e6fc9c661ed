"""Builds the page into the wheel."""

import subprocess
import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PageHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if version != "editable":  # in a checkout, scripts/setup builds it when it is wanted
            subprocess.run([sys.executable, Path(self.root, "web/npm.py"), "run", "build"], check=True)
