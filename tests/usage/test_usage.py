"""What is counted, and what budgets stop."""

import csv
import json
import signal
from datetime import date

from quor.server.spreadsheets import as_csv
from quor.usage import Period, Reports
from tests.databases import begin_at, opened, sql
from tests.fakes.images import answer, openai_images
from tests.fakes.model import call, hang, say
from tests.server.teams import Team, joining
from tests.serving import eventually

STEP = say("", call("bash", command="echo step >> steps.txt"), usage=(900, 100, 100))
DONE = say("Done.", usage=(900, 100, 100))


def set_price(admin):
    """Each reply above then costs $1."""
    (offer,) = admin.ok("GET", "/models")
    admin.ok("PATCH", f"/admin/models/{offer['id']}", json={"price": {"input": 1000, "output": 1000}})


def figures(report):
    total = report["total"]
    return total["requests"], total["input_tokens"] + total["output_tokens"], total["cost"]


def titles(client):
    return [each["title"] for each in reversed(client.ok("GET", "/notices"))]


def test_usage_is_exact_across_a_kill_a_fork_an_undo_and_a_deletion(server, model):
    admin, api = server.start().user("admin"), server.user()
    session = api.session()
    model.script(say("", call("delegate", title="Part", prompt="Do a part"), usage=(900, 100, 100)), DONE)
    model.script(hang("So far"), DONE)
    session.send()
    session.until("text_delta", "So far")
    server.stop(signal.SIGKILL)
    server.start()
    assert session.until("turn_finished")["spend"]["steps"] == 3
    assert figures(api.ok("GET", "/usage")) == (3, 3000, None)
    (row,) = csv.DictReader(api.get("/usage/export").text.splitlines())
    assert (row["cost_usd"], row["unpriced_requests"], row["cached_tokens"]) == ("", "3", "300")

    set_price(admin)
    api.ok("POST", f"{session.path}/fork")
    api.ok("POST", f"{session.path}/undo")
    api.ok("DELETE", session.path)
    model.script(DONE, DONE)
    team = Team(server, admin)
    shared = admin.session(space_id=team.id)
    joining(team.add("editor", api), shared).turn()  # its sender pays, and not the session's owner
    shared.turn()
    mine = api.ok("GET", "/usage", params={"user_id": admin.user.id})  # a member cannot ask for another's
    assert (figures(mine), mine["total"]["unpriced_requests"]) == ((4, 4000, 1), 3)
    assert admin.ok("GET", "/admin/usage", params={"user_id": api.user.id}) == mine
    assert figures(admin.ok("GET", "/admin/usage")) == (5, 5000, 2)
    ranked = admin.ok("GET", "/admin/usage/users")
    assert [(each["email"], each["requests"]) for each in ranked] == [
        (api.user.email, 4),
        (admin.user.email, 1),
    ]
    rows = csv.DictReader(admin.get("/admin/usage/export").text.splitlines())
    assert {row["user"]: row["cost_usd"] for row in rows} == {api.user.email: "1", admin.user.email: "1"}
    assert figures(api.ok("GET", "/usage", params={"last": "2020-01"})) == (0, 0, 0)
    assert "24 months" in api.get("/usage", params={"first": "2020-01"}).json()["detail"]


def test_a_budget_warns_then_stops_a_turn_between_steps_until_it_is_raised(server, model):
    admin, api = server.start().user("admin"), server.user()
    set_price(admin)
    assert admin.put("/admin/budgets/default", json={"dollar": 5}).status_code == 422
    admin.ok("PUT", "/admin/budgets/default", json={"dollars": 5})
    model.script(*[STEP] * 5)
    session = api.session()
    ending = session.turn()
    resets = date.fromisoformat(api.ok("GET", "/usage/budget")["resets_on"])
    assert (ending["status"], ending["limit"]) == ("interrupted", "budget")
    assert ending["reason"] == (
        f"Your monthly budget of $5.00 is used up. It resets on 1 {resets:%B %Y} at 00:00 UTC. "
        f"An admin ({admin.user.email}) can raise it under Settings, Budgets."
    )
    assert (len(model.requests), session.get("files/steps.txt").text) == (5, "step\n" * 5)
    refused = api.post(f"{session.path}/messages", json={"text": "Go on"})
    assert (refused.status_code, refused.json()["detail"]) == (403, ending["reason"])
    assert titles(api) == [f"Your monthly budget of $5.00 is {how}" for how in ("80% used", "used up")]
    assert titles(admin) == [f"{api.user.email}'s monthly budget of $5.00 is used up"]

    own = f"/admin/budgets/users/{api.user.id}"
    admin.ok("PUT", own, json={})
    admin.ok("PUT", "/admin/budgets/organization", json={"tokens": 6000})
    model.script(DONE)
    assert session.turn("Go on")["status"] == "completed"  # its last step was paid for
    assert titles(admin)[-1] == "The organization's monthly budget of 6,000 tokens is used up"
    assert "organization's" in admin.post(f"{admin.session().path}/messages", json={"text": "Hi"}).text
    first, second = admin.ok("GET", "/admin/budgets/users")
    assert (first["own"], first["used"]["cost"], second["budget"]["dollars"]) == (True, 6, 5)
    admin.ok("PUT", "/admin/budgets/organization", json={})
    admin.ok("DELETE", own)
    assert "Your monthly" in api.post(f"{session.path}/messages", json={"text": "More"}).text
    assert eventually(lambda: "set organization budget: tokens 6000" in admin.get("/admin/audit").text)


async def test_summaries_and_images_are_counted_too(web, job, monkeypatch):
    def billed(visit):
        details = {"text_tokens": 10, "image_tokens": 0}
        usage = {
            "input_tokens": 10,
            "output_tokens": 4000,
            "total_tokens": 4010,
            "input_tokens_details": details,
        }
        return answer(json.loads(openai_images(visit).body) | {"usage": usage})

    web.pages["https://api.openai.com/v1/images/generations"] = billed
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv("OLLAMA_HOST", web.origin)
    await job.open(image_model="openai:gpt-image-1")
    drawing = call("generate_image", prompt="A harbour", path="a.png")
    await job.turn(say("Long. " * 30_000, drawing, usage=(10, 0, 1)), say("Drawn.", usage=(120_000, 0, 1)))
    job.model.respond = lambda request: say("Short.", usage=(50, 0, 1))
    await job.turn()
    events = await job.runtime.log.read(job.session.id)
    assert "compacted" in [event.type for event in events]
    image, chat = (await job.runtime.usage.of(None, Period())).models
    assert (image.model, image.tokens, image.cost) == ("openai:gpt-image-1", 4010, 0.16005)
    assert chat.input_tokens == 120_010 + 50 * (len(job.model.requests) - 2)


async def test_an_upgrade_counts_old_logs_and_a_forks_copies_once():
    reply = {"type": "assistant_message", "seq": 1, "at": "2026-01-31T23:59:59.1Z", "model": "m"}
    reply["spend"] = {"input_tokens": 10, "cached_tokens": 0, "output_tokens": 1, "cost": 0.1}
    summary = {"type": "compacted", "seq": 2, "at": "2026-02-01T00:00:01Z", "spend": {"input_tokens": 5}}
    begin_at("0008")
    sql("INSERT INTO users VALUES ('u', '=1+1@example.com', '', NULL, 'admin', true, '2026-01-01')")
    for name, log in {"fork": [reply], "other fork": [reply, summary]}.items():
        sql(
            "INSERT INTO sessions (id, workspace_id, title, status, created_at, updated_at) "
            "VALUES (:id, 'w', '', 'idle', '2026-02-01', '2026-02-01')",
            id=name,
        )
        for event in log:
            sql(
                "INSERT INTO events VALUES (:id, :seq, :type, :data, NULL)",
                id=name,
                data=json.dumps(event),
                **event,
            )
    with opened() as database:
        reports, period = Reports(database), Period(first="2026-01", last="2026-02")
        days = [
            (str(each.day), each.model, each.tokens, each.cost)
            for each in (await reports.of(None, period)).days
        ]
        assert days == [("2026-01-31", "m", 11, 0.1), ("2026-02-01", "m", 5, None)]
        assert [(each.user_id, each.tokens) for each in await reports.by_user(period, "", 5, 0)] == [
            ("u", 16)
        ]
        exported = b"".join([chunk async for chunk in as_csv(reports.table("u", period))])
        assert exported.splitlines()[1] == b"2026-01-31,'=1+1@example.com,m,1,10,0,1,0.1,0"
