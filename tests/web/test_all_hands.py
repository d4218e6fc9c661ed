import re

from playwright.sync_api import expect

from tests.archives import unzipped
from tests.fakes.moonbase import GOAL, furnish, stand_ins
from tests.serving import eventually
from tests.web.all_hands_script import respond


def test_the_all_hands_deck_from_slack_hubspot_and_the_sales_document(web, app, model):
    model.respond = respond
    api = app.start("admin", embedding_model="none").api
    furnish(api, stand_ins(web))
    eventually(lambda: api.ok("GET", "/knowledge/search?query=revenue")["hits"])
    session = app.open_session()
    app.send(GOAL)
    assert session.until("turn_finished")["status"] == "completed"
    assert [each["text"] for each in session.stored("tool_result") if each["status"] != "ok"] == []
    assert len(session.stored("subagent_started")) == 3

    app.click("q2-all-hands.pptx Slides · PPTX")
    expect(app.output).to_contain_text("no problems found")
    expect(app.output.get_by_role("status")).to_have_text("Slide 1 of 8")
    app.click("Receipt")
    for source in ("Slack", "HubSpot", "Sales sync: Q2 2026 close", "/library/all-hands-template.pptx"):
        expect(app.role("dialog")).to_contain_text(source)
    app.click("Close")

    _, deck = app.download(app.output.get_by_role("link", name="Download").first)
    parts = {name: content.decode(errors="replace") for name, content in unzipped(deck).items()}
    text = " ".join(
        re.sub("<[^>]+>", "", parts[name]) for name in parts if name.startswith("ppt/slides/slide")
    )
    text = text.replace("\xa0", " ")
    for fact in (
        "Lunar Dairy Awards",
        "5 customers, worth $1,075k",
        "Lagrange Point Station",
        "$1.94m",
        "60%",
    ):
        assert fact in text
    assert "Earthrise" not in text  # won in the quarter before
    assert 'name="Moonbase Cheese"' in parts["ppt/theme/theme1.xml"]
    assert sum(name.startswith("ppt/charts/chart") for name in parts) == 2
