"""Follows the examples in a built-in Skill, as the model would."""

import re
from pathlib import Path

from quor.skills import BUILT_IN

EXAMPLES = Path(__file__).parents[2] / "examples"
_BLOCK = re.compile(r"(?:^`(\S+)`:\n)?^```(\w+)\n(.*?)^```$", re.M | re.S)


async def follow(sandbox, page):
    """Saves each block that has a path above it, runs each shell block, and returns what they printed."""
    for example in EXAMPLES.glob("*.csv"):
        await sandbox.files.write(f"attachments/{example.name}", example.read_bytes())
    printed = ""
    for path, language, code in _BLOCK.findall((BUILT_IN / page).read_text()):
        if path:
            await sandbox.files.write(path, code.encode())
        elif language == "sh":
            printed += await output(sandbox, f"set -e\n{code}")
    return printed


async def output(sandbox, command):
    result = await sandbox.run(command, timeout=180)
    assert result.status == 0, result.stderr.decode()
    return result.text


async def refusal(sandbox, command):
    result = await sandbox.run(command, timeout=180)
    assert result.status == 1
    assert b"Traceback" not in result.stderr, result.stderr.decode()
    return result.stderr.decode()
