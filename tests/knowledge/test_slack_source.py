from datetime import UTC, datetime, timedelta

import pytest

from quor.apps import AppError
from quor.errors import QuorError
from quor.knowledge.connectors import slack as connector
from tests.apps.accounts import connect
from tests.fakes.slack import Slack
from tests.knowledge.sources import found, synced


@pytest.fixture
def slack(web):
    return Slack(me=("Ada Park", "ada@company.test")).serve(web)


@pytest.fixture
async def owner(job, slack):
    return await connect(job, slack=slack)


@pytest.fixture
def listing(job, owner):
    async def listing(**options):
        apps = job.runtime.apps
        items = connector.items(apps, apps.access_for(owner.id), connector.Options(**options))
        return {item.path: item async for item in items}

    return listing


async def text_of(item):
    return b"".join([chunk async for chunk in item.content()]).decode()


async def test_days_and_threads_read_well_and_follow_edits_and_deletions(slack, listing, monkeypatch):
    def at(time):
        monkeypatch.setattr(connector, "now", lambda: time)

    at(today := datetime(2026, 5, 8, 12, tzinfo=UTC))
    bo, wins = slack.add_person("Bo Lind", "bo@company.test"), slack.add_channel("wins")
    secret = slack.add_channel("layoffs", "private_channel")
    slack.say(wins, bo, "has joined", at="2026-05-03T09:00", subtype="channel_join")
    hello = slack.say(
        wins,
        bo,
        f"<!here> <@{slack.me}>: R&amp;D &lt;3, <https://a.test?a=1&amp;b|this>",
        at="2026-05-04T09:00",
    )
    slack.say(wins, bo, f"See <#{wins}|> and <#{secret}|layoffs>\n# 1", files=[{"title": "Plan"}])
    quotes = [{"title": "Deal won", "text": "40k"}, {"is_msg_unfurl": True, "text": "From elsewhere"}]
    slack.say(wins, None, "", subtype="bot_message", username="CRM", attachments=quotes)
    first = slack.say(wins, bo, "We signed Initech", at="2026-05-05T10:00")
    replies = [slack.say(wins, slack.me, text, thread=first) for text in ("Well", "done")]
    slack.say(wins, bo, "Thanks", thread=first, subtype="thread_broadcast")

    before = await listing()
    assert slack.calls.count("conversations.history") == 2
    assert "conversations.replies" not in slack.calls
    assert list(before) == ["#wins/2026-05-05 10:00:00", "#wins/2026-05-04"]
    thread, day = before.values()
    assert await text_of(day) == (
        "**Bo Lind** (2026-05-04 09:00 UTC): @here @Ada Park: R&D <3, [this](https://a.test?a=1&b)\n\n"
        "**Bo Lind** (2026-05-04 09:01 UTC): See #wins and #private-channel\n\\# 1\n(File: Plan)\n\n"
        "**CRM** (2026-05-04 09:02 UTC): Deal won\n40k"
    )
    slack.page_size, slack.limited = 2, 1
    lines = (await text_of(thread)).split("\n\n")
    assert [line.partition("): ")[2] for line in lines] == ["We signed Initech", "Well", "done", "Thanks"]
    assert thread.title == "#wins: We signed Initech"
    assert thread.url == slack.api_chat_getPermalink(wins, first)["permalink"]

    async def changed():
        earlier = dict(before)
        before.update(await listing())
        return [item.key for path, item in earlier.items() if before[path].version != item.version]

    assert await changed() == []
    slack.messages[wins][hello]["text"] = "Edited"
    assert await changed() == [day.key]
    del slack.messages[wins][replies[0]]
    assert await changed() == [thread.key]
    for days in (1, 10, 40):  # an edit to a reply shows nowhere, so it is read again in time
        at(today + timedelta(days=days))
        assert await changed() == [thread.key]
    at(today)
    assert list(await listing(days=3)) == [thread.path]


async def test_private_channels_are_for_their_members_and_direct_messages_for_nobody(
    job, slack, owner, listing
):
    bo, cy = (
        slack.add_person("Bo", "Bo@company.test"),
        slack.add_person("Cy", "cy@company.test", deleted=True),
    )
    kinds = {"open": "public_channel", "board": "private_channel", "chat": "im", "group": "mpim"}
    channels = {name: slack.add_channel(name, kind, [slack.me, bo, cy, "U0"]) for name, kind in kinds.items()}
    for channel in channels.values():
        slack.say(channel, bo, "Initech")
    public, private = "#open/2026-04-01", "#board/2026-04-01"
    assert {path: item.readers for path, item in (await listing()).items()} == {
        public: None,
        private: {"ada@company.test", "bo@company.test"},
    }
    chosen = await listing(channels=["#Open", channels["chat"], "typo"])
    assert set(chosen) == {public, f"#{channels['chat'].lower()}", "#typo"}
    with pytest.raises(QuorError, match="Join it"):
        await text_of(chosen["#typo"])

    knowledge, reader = job.runtime.knowledge, await job.runtime.users.add("bo@company.test", "member")
    await synced(knowledge, "slack", owner)
    assert set(await found(knowledge, "initech", reader)) == {public, private}
    slack.members[channels["board"]].remove(bo)
    await synced(knowledge, "slack", owner)
    assert await found(knowledge, "initech", reader) == [public]

    slack.failing["conversations.members"] = "missing_scope"
    assert {path: item.readers for path, item in (await listing()).items()} == {
        public: None,
        "#board": {"ada@company.test"},
    }
    slack.failing["conversations.history"] = "internal_error"  # it may pass, so nothing is to be removed
    with pytest.raises(AppError, match="internal_error"):
        await listing()
