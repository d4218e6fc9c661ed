"""The Slack App against its stand-in, by its actions and by Slack's own SDK."""

import inspect

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry import RateLimitErrorRetryHandler

from quor.apps import AppError, NotConnected
from quor.apps.registry import catalogue
from tests.apps.accounts import connect, play, recognised
from tests.apps.signing_in import Actions, sdk_program
from tests.fakes.api import CLIENT_ID
from tests.fakes.slack import Slack


@pytest.fixture
def slack(web):
    return Slack().serve(web)


def test_each_action_is_a_method_of_the_sdk_with_its_arguments():
    for action in catalogue()["slack"].actions:
        if action.url.startswith("/"):
            _, *parameters = inspect.signature(
                getattr(WebClient, action.url[1:].replace(".", "_"))
            ).parameters.values()
            needed = {each.name for each in parameters if each.default is each.empty} - {"kwargs"}
            assert set(action.arguments) <= {each.name for each in parameters}, action.name
            assert needed <= {name for name, each in action.arguments.items() if each.required}, action.name


async def test_every_action(job, slack):
    run = await Actions().open(job, slack, "slack")
    bo, wins = slack.add_person("Bo Lind", "bo@acme.test"), slack.add_channel("wins")
    first = slack.say(wins, bo, "We signed Initech")
    assert run.account == (await run("who_am_i"))["user"] == "ada"
    assert [each["id"] for each in (await run("list_channels"))["channels"]] == [wins]
    assert (await run("get_channel", channel=wins))["channel"]["name"] == "wins"
    assert (await run("list_members", channel=wins))["members"] == [slack.me]
    cursor = (await run("list_people", limit=1))["response_metadata"]["next_cursor"]
    (person,) = (await run("list_people", cursor=cursor))["members"]
    assert person == (await run("get_person", user=bo))["user"]
    assert person == (await run("find_person", email="bo@acme.test"))["user"]

    reply = (await run("post_message", channel="#wins", text="Well dnoe", thread_ts=first))["ts"]
    await run("edit_message", channel=wins, ts=reply, text="Well done & 谢谢")
    await run("add_reaction", channel=wins, timestamp=first, name="tada")
    (message,) = (await run("read_channel", channel=wins))["messages"]
    assert (message["reply_count"], message["reactions"][0]["name"]) == (1, "tada")
    assert (await run("read_thread", channel=wins, ts=first))["messages"][1]["text"] == "Well done & 谢谢"
    (match,) = (await run("search_messages", query="initech in:#wins"))["messages"]["matches"]
    assert match["permalink"] == (await run("get_permalink", channel=wins, message_ts=first))["permalink"]
    await run("delete_message", channel=wins, ts=reply)
    assert list(slack.messages[wins]) == [first]

    begun = await run("start_upload", filename="Q2 deck.pptx", length=9)
    await run("upload_file", ticket=begun["upload_url"].partition("/upload/v1/")[2], file="deck.pptx")
    await run("finish_upload", files=[{"id": begun["file_id"], "title": "Q2"}], channel_id=wins)
    (file,) = (await run("list_files", channel=wins))["files"]
    assert await run("download_file", path=file["url_private"].partition("/files-pri/")[2]) == b"deck.pptx"
    assert not run.unused

    with pytest.raises(AppError, match="channel_not_found"):  # which comes with status 200
        await run("read_channel", channel="C0")
    slack.limited = 2
    for _ in range(2):  # each refresh token works once
        slack.tokens.clear()
        assert (await run("who_am_i"))["ok"]
    slack.revoke()
    with pytest.raises(NotConnected, match="expired"):
        await run("who_am_i")


def test_the_sdk_accepts_the_stand_in(slack):
    wins = slack.add_channel("wins")
    client = WebClient(slack.token, retry_handlers=[RateLimitErrorRetryHandler()])
    for text in "abc":
        client.chat_postMessage(channel=wins, text=text)
    slack.limited = 1
    pages = client.conversations_history(channel=wins, limit=2)
    assert [[each["text"] for each in page["messages"]] for page in pages] == [["c", "b"], ["a"]]
    shared = client.files_upload_v2(channel=wins, content=b"1,2", filename="q2.csv")["file"]
    assert (slack.contents[shared["id"]], shared["channels"]) == (b"1,2", [wins])
    assert {name for each in slack.requests for name in recognised("slack", each)} == {
        *("post_message", "read_channel", "start_upload", "upload_file", "finish_upload")
    }
    with pytest.raises(SlackApiError, match="invalid_auth"):
        WebClient("xoxp-mistyped").auth_test()
    with pytest.raises(SlackApiError, match="invalid_code"):
        client.oauth_v2_access(client_id=CLIENT_ID, client_secret="wrong", code="wrong")


async def test_the_sdk_in_the_sandbox_meets_the_policy(job, slack):
    wins = slack.add_channel("wins")
    slack.channels["C0123"], slack.messages["C0123"] = (
        slack.channels[wins],
        slack.messages[wins],
    )  # the guide's
    first = slack.say(wins, slack.me, "We signed Initech")
    await connect(job, slack=slack)
    await job.runtime.apps.registry.change("slack", policies={"delete_message": "deny"})
    more = f"""
from urllib.request import urlopen
for attempt in (
    lambda: slack.chat_postMessage(channel="{wins}", text="Approved"),
    lambda: slack.chat_postMessage(channel="{wins}", text="Rejected"),
    lambda: slack.chat_delete(channel="{wins}", ts="{first}"),
    lambda: urlopen("https://slack.com/api/auth.test", b"token=xoxp-another"),
):
    try:
        print("ok:", attempt()["ok"])
    except Exception as error:
        print(error.read() if hasattr(error, "read") else error)
"""
    cards, (result,) = await play(job, ["once", "reject"], await sdk_program(job, ["slack"], more))
    for said in (
        "We signed Initech",
        "ok: True",
        "An admin does not allow this in Slack",
        "Leave out `token`",
    ):
        assert said in result.text
    assert [card.title for card in cards] == ["Slack: Post a message"] * 2
    assert [each["text"] for each in slack.messages[wins].values()] == ["We signed Initech", "Approved"]
