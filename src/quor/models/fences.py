"""Code blocks as tool calls, and back. Pure text: `fenced_model.py` does the asking."""

import re
import secrets

from pydantic_ai.messages import ToolCallPart

FENCE = re.compile(r"^(?P<fence>`{3,})[ \t]*(?P<label>[^`\n]*)\n(?P<body>.*?)^(?P=fence)[ \t]*$", re.M | re.S)
SCRIPT = re.compile(r"python3 - <<'(?P<end>PYTHON_*)'\n(?P<body>.*)(?P=end)", re.S)
TRACEBACK = re.compile(r'^(Traceback \(most recent call last\):|  File "<stdin>", line \d+)$', re.M)
LONGEST_OUTPUT = 1500


def first_call(text: str) -> tuple[str, ToolCallPart] | None:
    """The words before the first block that stands for a call, and that call."""
    for block in FENCE.finditer(text):
        if call := _to_call(block["label"], block["body"]):
            return text[: block.start()], call
    return None


def _to_call(label: str, body: str) -> ToolCallPart | None:
    language, _, path = label.strip().partition(" ")
    if path.strip():
        name, arguments = "write_file", {"path": path.strip(), "content": body}
    elif language.lower() in ("python", "python3", "py"):
        end = "PYTHON"
        while end in body:
            end += "_"
        name, arguments = "bash", {"command": f"python3 - <<'{end}'\n{body}{end}"}
    elif language.lower() in ("bash", "sh", "shell"):
        name, arguments = "bash", {"command": body.removesuffix("\n")}
    else:
        return None  # Only shown, as a table is.
    return ToolCallPart(name, arguments, f"call_{secrets.token_hex(8)}")


def to_fence(call: ToolCallPart) -> str:
    match call.tool_name, call.args_as_dict():
        case "bash", {"command": str(command)}:
            script = SCRIPT.fullmatch(command)
            label, body = ("python", script["body"]) if script else ("bash", command)
        case "write_file", {"path": str(path), "content": str(body)}:
            label = f"text {path}"
        case _:  # Made by another model, earlier in the session.
            return f"(I used {call.tool_name} with {call.args_as_json_str()}.)"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"^`{3,}", body, re.M))])
    body = body.removesuffix("\n")
    return f"{fence}{label}\n{body}\n{fence}"


def python_error(call: ToolCallPart, output: str) -> str | None:
    """The script's failing line and the error, without the traceback that takes a CPU a minute to read."""
    script = SCRIPT.fullmatch(str(call.args_as_dict().get("command")))
    start = TRACEBACK.search(output)
    if not (script and start):
        return None
    trace = output[start.start() :]
    errors = re.findall(r"^[A-Za-z_][\w.]*(?:Error|Exception)\b.*", trace, re.M)
    numbers = re.findall(r'^  File "<stdin>", line (\d+)', trace, re.M)
    if not (errors and numbers):
        return None
    line = "".join(script["body"].split("\n")[int(numbers[-1]) - 1 :][:1]).strip()
    return f"This line failed:\n{line}\n{errors[-1][:300]}"


def made_up_figure(text: str, known: str) -> str | None:
    """A decimal typed into a sentence in a script, when nothing that the model has seen holds it."""
    script = text.partition("```python")[2].partition("\n```")[0]
    for literal in re.findall(r'"([^"\n]*)"', script):
        words = re.sub(r"\{.*?\}", "", literal)
        if len(words.split()) >= 4:
            for figure in re.findall(r"(?<![%\d])\d+\.\d+", words):
                if figure not in known:
                    return str(figure)
    return None


def shorten(output: str) -> str:
    if len(output) <= LONGEST_OUTPUT:
        return output
    half = LONGEST_OUTPUT // 2
    return f"{output[:half]}\n[… too long to show; print less to see the rest …]\n{output[-half:]}"
