"""Every list and admin page of a large organization: python -m benchmarks.organization [FOLDER]

The rows are made up and written straight into the database. The routes come from the OpenAPI document, so a
new list is measured without being named here. With a folder, the data (2 GB) is kept there for the next run.
"""

import asyncio
import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from datetime import timedelta

from sqlalchemy import text

import quor.runtime  # noqa: F401  it declares every table
from quor.accounts import Tokens, Users
from quor.events import AssistantMessage, Spend, ToolCall, ToolResult, TurnFinished, UserMessage
from quor.store import metadata, new_id, now, open_store
from tests.fakes.model import ScriptedModel
from tests.serving import Server

USERS, SESSIONS, EVENTS, AUDITED, TARGET = 1000, 10_000, 1_000_000, 1_000_000, 200
ROUNDS = 5
BUSIEST = 500  # sessions of the user who asks; the others have about ten
MODELS = ("anthropic:claude-sonnet-4-5", "openai:gpt-5", "ollama:qwen3")
WORDS = [f"word{number}" for number in range(5000)]
_EMPTY = {str: "", int: 0, bool: False, dict: [], object: []}
chance = random.Random(0)


def prose(words):
    return " ".join(chance.choices(WORDS, k=words))


def some_time():
    return now() - timedelta(days=365) * chance.random()


def fill(connection, name, rows):
    """A required column that the rows leave out is empty, or some time in the past year."""
    table, rows = metadata.tables[name], iter(rows)
    required = [each for each in table.c if not each.nullable and each.server_default is None]
    moments = [each.name for each in required if each.name == "at" or each.name.endswith("_at")]
    empty = {each.name: _EMPTY.get(each.type.python_type) for each in required if each.name not in moments}
    fresh = {"id": new_id} if "id" in table.c else {}
    fresh |= dict.fromkeys(moments, some_time)
    while batch := list(itertools.islice(rows, 20_000)):
        made = [empty | {column: make() for column, make in fresh.items()} | row for row in batch]
        connection.execute(table.insert(), made)


def turn():
    """Twenty events, of the sizes that real ones have."""
    yield UserMessage(text=prose(30))
    for _ in range(6):
        yield AssistantMessage(text=prose(20), model=MODELS[0], spend=Spend(steps=1))
        yield ToolCall(call_id="c", name="bash", arguments={"command": prose(30)})
        yield ToolResult(call_id="c", name="bash", text=prose(80))
    yield TurnFinished(status="completed")


def events(sessions):
    turns = [[(each.type, each.model_dump_json()) for each in turn()] for _ in range(500)]
    for session in sessions:
        log = itertools.chain.from_iterable(chance.sample(turns, EVENTS // SESSIONS // 20))
        for seq, (kind, data) in enumerate(log, 1):
            data = data.replace('"session_id":"","seq":0', f'"session_id":"{session}","seq":{seq}')
            yield {"session_id": session, "seq": seq, "type": kind, "data": data}


def spending(users):
    """Each user, on every working day of a year."""
    figures = {"requests": 40, "input_tokens": 900_000, "output_tokens": 20_000, "cost": 10**9}
    days = [(now() - timedelta(days=back)).date() for back in range(365)]
    daily = [
        {"user_id": user, "day": day, "model": model, **figures}
        for day in days
        if day.weekday() < 5
        for user, model in [*zip(users, itertools.cycle(MODELS)), *(("*", model) for model in MODELS)]
    ]
    months = {(row["day"].replace(day=1), row["user_id"], row["model"]) for row in daily}
    return daily, [
        {"month": month, "user_id": user, "model": model, **figures} for month, user, model in months
    ]


def populate(connection, caller):
    def each(name, owners, row):
        ids = [new_id() for _ in owners]
        fill(connection, name, ({"id": made, **row(owner)} for made, owner in zip(ids, owners, strict=True)))
        return ids

    def pairs(name, column, parents, size, **more):
        members = ((parent, [caller, *chance.sample(others, size - 1)]) for parent in parents)
        fill(connection, name, ({column: p, "user_id": user, **more} for p, some in members for user in some))

    others = each(
        "users",
        range(USERS - 1),
        lambda n: {"email": f"u{n}@example.com", "name": prose(2), "role": "member"},
    )
    users = [caller, *others]
    groups = each("groups", range(50), lambda n: {"name": f"Group {n}"})
    pairs("group_members", "group_id", groups, 60)
    spaces = each("spaces", range(50), lambda n: {"name": f"Space {n}"})
    pairs("space_members", "space_id", spaces, 20, role="owner")
    owners = [caller] * BUSIEST + chance.choices(others, k=SESSIONS - BUSIEST)
    sessions = each(
        "sessions",
        owners,
        lambda user: {
            **dict.fromkeys(("owner_id", "sender_id"), user),
            "space_id": chance.choice(spaces) if user != caller and chance.random() < 0.3 else None,
            "workspace_id": new_id(),
            "title": prose(6),
            "status": "idle",
        },
    )
    fill(connection, "events", events(sessions))
    fill(connection, "session_words", ({"session_id": made, "words": prose(700)} for made in sessions))
    request = {"kind": "network", "outcome": "allowed", "method": "GET", "path": "/", "rule": "the list"}
    places = [{"user_id": user, "session_id": made} for user, made in zip(owners, sessions, strict=True)]
    hosts = [{"destination": f"{word}.example:443"} for word in WORDS]
    fill(
        connection, "audit", (request | chance.choice(places) | chance.choice(hosts) for _ in range(AUDITED))
    )
    for name, rows in zip(("usage_days", "usage_months"), spending(users), strict=True):
        fill(connection, name, rows)
    daily = {"name": "Daily", "prompt": "Go", "cron": "0 9 * * *", "timezone": "UTC", "notify": "always"}
    daily["check_at"] = now() + timedelta(days=1)
    schedules = each("schedules", [caller] * 20 + others, lambda user: {"owner_id": user, **daily})
    each(
        "schedule_runs",
        schedules * 30,
        lambda made: {"schedule_id": made, "cause": "time", "status": "completed"},
    )
    each("notices", owners * 5, lambda user: {"user_id": user, "key": new_id(), "title": prose(5)})
    each("directories", users, lambda user: {"owner_id": user, "name": "Work", "folder": "work"})
    each("shares", users, lambda user: {"owner_id": user, "session_id": new_id(), "scope": "organization"})
    each(
        "skills",
        users,
        lambda user: {"owner_id": user, "name": f"s-{user}", "scope": "private", "version": user},
    )
    each(
        "knowledge_sources",
        users,
        lambda user: {"owner_id": user, "kind": "uploads", "scope": "private"} | IDLE,
    )


IDLE = {"phase": "idle", "options": {}, "tried_at": now(), "synced_at": now()}


def pages(document, names):
    """Each GET that is no download, plain and with each filter. The searched word is in no row."""
    year_ago = f"{now() - timedelta(days=365):%Y-%m}"
    filters = {"search": "absent", "destination": "absent", "kind": "admin", "first": year_ago} | names
    for path, methods in document["paths"].items():
        parameters = methods["get"].get("parameters", []) if "get" in methods else None
        in_session = "{session_id}/" in path
        if parameters is None or in_session or path.endswith("/export") or "/sso/" in path:
            continue
        if all(each["name"] in names for each in parameters if each["required"]):
            url = path.removeprefix("/api").format_map(names)
            yield url, {}
            offered = {each["name"] for each in parameters if each["in"] == "query"}
            yield from ((url, {name: value}) for name, value in filters.items() if name in offered)


async def prepare():
    """Fills the deployment unless it has been filled. Returns a token, and ids for the routes' parameters."""
    async with open_store() as (database, _):
        users = Users(database)
        if not await users.behind(None):
            caller = await users.add("admin@example.com", "admin")
            await database.write(lambda connection: populate(connection, caller.id))
        caller = await users.behind(None)
        own = {
            "session_id": "SELECT id FROM sessions WHERE owner_id = :me",
            "schedule_id": "SELECT id FROM schedules WHERE owner_id = :me",
            "space_id": "SELECT space_id FROM space_members WHERE user_id = :me",
            "user_id": "SELECT id FROM users WHERE id != :me",
        }
        names = {
            name: await database.value(text(query).bindparams(me=caller.id)) for name, query in own.items()
        }
        return (await Tokens(database).issue(caller.id, "api"))[1], names


def main():
    with ScriptedModel() as model, tempfile.TemporaryDirectory() as home, Server() as server:
        os.environ.update(model.env, QUOR_HOME=sys.argv[1] if sys.argv[1:] else home)
        (token, names), results = asyncio.run(prepare()), []
        api = server.start(knowledge_interval=0).client(token)
        for url, query in pages(api.ok("GET", "/openapi.json"), names):
            times = []
            for _ in range(ROUNDS):
                began = time.perf_counter()
                response = api.get(url, params=query)
                times.append((time.perf_counter() - began) * 1000)
            results.append((statistics.median(times), response.status_code, response.url.raw_path.decode()))
    for median, status, url in sorted(results, reverse=True):
        print(f"{median:6.0f} ms  {status}  {url}")
    over = sum(median > TARGET for median, *_ in results)
    print(f"{len(results)} requests, median of {ROUNDS} each: {over} over {TARGET} ms")


if __name__ == "__main__":
    main()
