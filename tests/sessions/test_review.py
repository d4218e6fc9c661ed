from quor.deliverables import list_outputs
from quor.sessions import receipt_for
from tests.archives import incoming
from tests.fakes.model import call, say

BROKEN = call("write_file", path="outputs/report.md", content="# Rain\n\n![Chart](chart.png)\n")
MENDED = call("write_file", path="outputs/report.md", content="# Rain\n\nIt fell.\n")


def rounds(events):
    checked = [event for event in events if event.type == "artifacts_checked"]
    return [(sum(len(check.findings) for check in event.checks), event.repair) for event in checked]


async def test_findings_go_back_and_the_repair_is_checked(job):
    events = await job.turn(BROKEN, say("Done."), MENDED, say("Done, and mended."))
    assert (rounds(events), job.ending.status) == ([(1, True), (0, False)], "completed")
    assert "outputs/report.md" in job.last_told(2)
    assert "chart.png" in job.last_told(2)
    assert rounds(await job.turn(say("Nothing has changed."))) == []


async def test_repairs_are_bounded_and_a_file_left_alone_ends_them(job):
    await job.open(max_repairs=1)
    still = call("bash", command="echo More >> outputs/report.md")
    assert rounds(await job.turn(BROKEN, say("Done."), still, say("Done."))) == [(1, True), (1, False)]
    assert rounds(await job.turn(still, say("Done."), say("It is meant so."))) == [(1, True)]
    assert job.ending.status == "completed"


async def test_a_turn_with_no_budget_left_keeps_its_answer(job):
    await job.open(max_steps=2)
    assert rounds(await job.turn(BROKEN, say("Done."))) == [(1, False)]
    assert job.ending.status == "completed"


async def test_an_app_is_started_afresh_and_opened(job):
    script = """mkdir outputs/{dead,lame}; cd outputs
        echo '{"start": "date +%N >> runs.log; python -c \\"import absent_module\\""}' > dead/quor-app.json
        echo '<h1>Sales</h1><script>draw()</script>' > lame/index.html"""
    await job.open(max_repairs=0)
    events = await job.turn(call("bash", command=script), say("Done."))
    checks = next(event.checks for event in events if event.type == "artifacts_checked")
    found = {check.path: " ".join(map(str, check.findings)) for check in checks}
    assert "No module named 'absent_module'" in found["outputs/dead"]
    assert "draw is not defined" in found["outputs/lame"]
    assert job.ending.outputs == ["outputs/dead", "outputs/lame"]
    assert rounds(await job.turn(say("What it wrote as it started is no new version."))) == []


async def test_a_receipt_names_what_had_been_read_by_then_and_nothing_later(web, job):
    runtime = (await job.open()).runtime
    web.pages["https://news.test/a"] = web.pages["https://later.test/"] = "Words"
    await job.turn(call("web_fetch", url="https://news.test/a"), say("Read.", usage=(100, 0, 10)))
    user = await runtime.users.add("a@example.com", "admin")
    await runtime.library.add(user.id, "", incoming({"Q2 sales.csv": "1", "unread.csv": "2"}), replace=False)
    await (await job.files()).write("attachments/notes.txt", b"Notes")
    make = call("bash", command="cat '/library/Q2 sales.csv' /skills/research/SKILL.md > outputs/a.txt")
    steps = say("", make, usage=(1000, 0, 20)), say("Made.", usage=(2000, 0, 30))
    await job.turn(*steps, text="Make it", attachments=["attachments/notes.txt"])
    await job.turn(call("bash", command="cat /library/unread.csv > outputs/b.txt"), say("And another."))

    log = await runtime.log.read(job.session.id)
    second, first = (
        receipt_for(each, log) for each in (await list_outputs(await job.workspace.sandbox())).artifacts
    )
    assert (first.turn, first.request, first.spend.input_tokens, second.turn) == (2, "Make it", 3000, 3)
    assert first.model.endswith("scripted")
    read = ["https://news.test/a", "attachments/notes.txt", "/library/Q2 sales.csv", "research"]
    assert [source.name for source in first.sources] == read
    assert [source.name for source in second.sources] == [*read, "/library/unread.csv"]
    assert await job.gateway.audit.reached(job.session.id, first.finished_at) == ["news.test:443"]
    assert await job.gateway.audit.reached(job.session.id, log[0].at) == []
