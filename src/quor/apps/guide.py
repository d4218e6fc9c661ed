"""What the model is told of Apps. The prompt names them; their actions are looked up when they are needed."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence

from quor.apps.definition import Action, Argument
from quor.apps.registry import App

_MOST_DETAILED = 8
_MOST_SCHEMA = 3000
_RULINGS = {"allow": "", "ask": "; the user is asked", "deny": "; an admin has forbidden it"}


def describe_apps(apps: Sequence[App], connected: set[str]) -> str:
    if not apps:
        return ""
    lines = [
        f"- {app.id}: {' '.join(app.definition.description.split()) or app.definition.title}"
        + ("" if app.id in connected else " (not connected)")
        for app in apps
    ]
    return (
        "# Apps\nThese services hold the user's live data, and you can act in them. Look up an App's actions "
        "with `find_actions`, and call one with `use_app`. Change something there only when the user asked "
        "for it. If you need one that is not connected, call `find_actions` on it: the user is then offered "
        "a button to connect it.\n" + "\n".join(lines)
    )


def describe_actions(app: App, query: str, room: int) -> str:
    """With a query, the best matches in full. Without, the guide and all that fits."""
    offered = [action for action in app.definition.actions if action.offered]
    head = f"# {app.definition.title} (app: {app.id})\n{app.definition.guide.strip()}".strip()
    if query.strip() and len(offered) > _MOST_DETAILED and (found := _ranked(offered, query)):
        more = f"Other matches: {', '.join(each.name for each in found[_MOST_DETAILED:][:40])}"
        parts = [head, *(_detail(app, each) for each in found[:_MOST_DETAILED])]
        return "\n\n".join(parts + [more] * (len(found) > _MOST_DETAILED))[:room]
    advice = "For an action's arguments, call find_actions with its name or some words as the query."
    for listing in (
        "\n\n".join(_detail(app, each) for each in offered),
        "\n".join([advice, *(f"{each.name}: {each.summary[:100]}" for each in offered)]),
    ):
        if len(head) + len(listing) < min(room, 12_000):
            return f"{head}\n\n{listing}"
    return (
        f"{head}\n\nIt has {len(offered):,} actions. {advice}\n{', '.join(e.name for e in offered)[:3000]}"[
            :room
        ]
    )


def _ranked(actions: Sequence[Action], query: str) -> list[Action]:
    """Rare words count for more, and so do those in a name."""
    bags = [(_words(each.name), _words(f"{each.name} {each.summary} {each.notes}")) for each in actions]
    spread, wanted = Counter(word for _, bag in bags for word in bag), _words(query)
    scores = [
        sum(math.log(1 + len(bags) / spread[word]) * (1 + (word in name)) for word in wanted & bag)
        + 100 * (action.name in query.replace(",", " ").split())
        for action, (name, bag) in zip(actions, bags, strict=True)
    ]
    return [actions[at] for at in sorted(range(len(actions)), key=lambda at: -scores[at]) if scores[at]]


def _words(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", spaced)}


def _detail(app: App, action: Action) -> str:
    ruling = _RULINGS[app.policies.get(action.name, action.default_policy)]
    lines = [
        f"## {action.name} ({action.effect}{ruling})",
        f"{action.summary.rstrip('.')}. {action.notes}".strip(),
    ]
    if action.input_schema:
        lines.append(_compact(action.input_schema))
    return "\n".join([*lines, *(_argument(name, each) for name, each in action.arguments.items())])


def _argument(name: str, argument: Argument) -> str:
    facts = [
        "workspace path" + "s" * (argument.type == "array") if argument.place == "file" else argument.type
    ]
    if argument.default is not None:
        facts.append(f"default {_compact(argument.default)}")
    elif argument.required or argument.place == "path":
        facts.append("required")
    said = f"{argument.description} {_compact(argument.shape) if argument.shape else ''}".strip()
    return f"- {name} ({', '.join(facts)})" + (f": {said}" if said else "")


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))[:_MOST_SCHEMA]
