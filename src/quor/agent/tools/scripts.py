"""Runs the scripts in `inside/`. They parse what the web sends, so their answers are checked."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from quor.agent.tool import ToolError
from quor.guest.places import TOOLKIT
from quor.sandbox import LimitExceeded, Sandbox

Answer = TypeVar("Answer", bound=BaseModel)


def source_of(name: str) -> str:
    return (Path(__file__).with_name("inside") / f"{name}.py").read_text()


async def run_script(
    sandbox: Sandbox, name: str, *arguments: str, stdin: bytes, timeout: float, answer: type[Answer]
) -> Answer:
    """A script prints its answer as JSON, or exits with a sentence for the model."""
    command = [f"{TOOLKIT}/bin/python", "-I", "-c", source_of(name), *arguments]
    result = await sandbox.run(command, stdin=stdin, timeout=timeout)
    try:
        return answer.model_validate_json(result.stdout)
    except ValidationError:
        if result.limit:
            raise LimitExceeded(result.limit, f"It did not finish. {result.problem}") from None
        last_words = result.stderr.decode(errors="replace").strip().rpartition("\n")[2][:1000]
        raise ToolError(last_words or "It was stopped inside the sandbox. Try again.") from None
