"""Skills: folders of instructions and files, in the open Agent Skills format."""

from pathlib import Path

BUILT_IN = Path(__file__).with_name("built_in")
