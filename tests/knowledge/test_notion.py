from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from quor.errors import QuorError
from quor.knowledge.connectors.notion import Options, items
from quor.knowledge.connectors.notion_text import plain_markdown
from tests.apps.accounts import connect
from tests.fakes.notion import Notion


@pytest.fixture
def notion(web):
    return Notion().serve(web)


@pytest.fixture
async def listing(job, notion):
    user = await connect(job, notion=notion)
    apps = job.runtime.apps
    access = apps.access_for(user.id)

    async def listing(**options):
        return {item.path: item async for item in items(apps, access, Options(**options))}

    return listing


async def text_of(item):
    return b"".join([chunk async for chunk in item.content()]).decode()


async def test_pages_and_rows_are_listed_cheaply_and_follow_edits_and_the_trash(notion, listing):
    handbook = notion.add_page("Handbook", "Welcome.", "Be kind.", "Go home.")
    leave = notion.add_page("Leave", "20 days.", parent=notion.add_block(handbook, "More"))
    tasks = notion.add_database("Tasks", handbook)
    for number in range(120):
        notion.add_page(f"Task {number}", parent=tasks)
    properties = {
        "Tags": {"multi_select": [{"name": "web"}, {"name": "urgent"}]},
        "Due": {"date": {"start": "2026-07-01", "end": None}},
        "Paid": {"formula": {"type": "boolean", "boolean": False}},
        "Key": {"unique_id": {"prefix": "T", "number": 7}},
        "Size": {"number": 0},
        "Related": {"relation": [{"id": leave["id"]}]},
        "Stage": {"select": None},
    }
    notion.add_page("Ship", "Soon.", parent=tasks, **properties)
    notion.limited, notion.most_blocks = 1, 2
    before = await listing()
    assert (len(before), before["Handbook/Leave"].url) == (123, leave["url"])
    assert not any(request.path.endswith("/markdown") for request in notion.requests)
    assert await text_of(before["Handbook"]) == "# Handbook\n\nWelcome.\n\nBe kind.\n\nGo home.\n\nMore\n\n"
    assert await text_of(before["Handbook/Tasks/Ship"]) == (
        "# Ship\n\n- Tags: web, urgent\n- Due: 2026-07-01\n- Paid: no\n- Key: T-7\n- Size: 0\n\nSoon.\n\n"
    )

    notion.now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:00.000Z")
    notion.add_block(leave, "Ask first.")
    notion.trash(tasks)
    after = await listing()
    assert {path: item.version == before[path].version for path, item in after.items()} == {
        "Handbook": True,
        "Handbook/Leave": False,
    }
    notion.add_block(leave, "In the same minute.")
    assert (await listing())["Handbook/Leave"].version != after["Handbook/Leave"].version


async def test_links_narrow_it_and_what_is_missing_is_said(notion, listing):
    handbook, private = notion.add_page("Handbook"), notion.add_page("Private")
    notion.add_page("Leave", parent=notion.add_block(handbook, "More"))
    tasks = notion.add_database("Tasks", private)
    notion.add_page("Ship", parent=tasks)
    links = [
        f"https://www.notion.so/acme/Cafe-{handbook['id'].replace('-', '')}?v=1",
        tasks["parent"]["database_id"],
    ]
    assert set(await listing(pages=links)) == {"Handbook", "Handbook/Leave", "Private/Tasks/Ship"}

    notion.trash(handbook)
    (unseen,) = (await listing(pages=links[:1])).values()
    with pytest.raises(QuorError, match="Share it with the connection"):
        await text_of(unseen)
    with pytest.raises(ValidationError, match="not a link to a Notion page"):
        Options(pages=["Handbook"])
    notion.most_results = 1
    with pytest.raises(QuorError, match="none was removed"):
        await listing()


def test_notions_markup_becomes_ordinary_markdown():
    written = [
        '## Plan {color="blue"}',
        '<callout icon="!">',
        '\tAsk <mention-user url="user://1">Ada</mention-user> by <mention-date start="2026-07-01"/>.',
        "\t- One<br>more",
        "\t\t- If a \\< b, use `<td>`",
        "\t```html",
        "\t<p>",
        "\t\t<b>",
        "\t```",
        "</callout>",
        "<empty-block/>",
        '<table header-row="true">',
        *("\t<tr>", "\t\t<td>Team</td>", "\t\t<td>Size</td>", "\t</tr>"),
        *("\t<tr>", '\t\t<td color="red">Web</td>', "\t\t<td>4</td>", "\t</tr>"),
        "</table>",
        "![The office](https://files.test/a.png?signature=1)",
    ]
    assert plain_markdown("\n".join(written)).split("\n\n") == [
        "## Plan",
        "Ask Ada by 2026-07-01.",
        "- One more\n    - If a \\< b, use `<td>`",
        "```html\n<p>\n\t<b>\n```",
        "| Team | Size |\n| --- | --- |\n| Web | 4 |",
        "The office",
    ]
