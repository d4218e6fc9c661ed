"""Each service is a stand-in that answers in the shape of its documentation."""

import json

import pytest

from quor.agent.tool import ToolError
from quor.agent.tools import SearchService
from quor.errors import QuorError
from quor.gateway import Fetched
from quor.settings import load_settings
from tests.fakes.model import call
from tests.fakes.web import Reply

KEY = "canary-search-key"
BRAVE = "https://api.search.brave.com/res/v1/web/search"
TAVILY = "https://api.tavily.com/search"
HIT = {"title": "Tea & cake", "url": "https://tea.test/", "content": "All about\ntea"}


async def test_it_is_offered_only_where_configured(job):
    assert "no tool named 'web_search'" in (await job.use("web_search", query="tea")).text


async def test_searxng_on_the_companys_network(web, job):
    results = [{**HIT, "publishedDate": "2024-05-01T00:00:00"}, {"url": None}, *[HIT] * 30]
    web.pages[f"{web.origin}/find/search"] = json.dumps({"results": results, "unresponsive_engines": []})
    await job.open(search_provider="searxng", search_url=f"{web.origin}/find/")
    text = (await job.use("web_search", query="thé & cake")).text
    assert text.startswith("1. Tea & cake (2024-05-01)\nhttps://tea.test/\nAll about tea\n\n2. ")
    assert text.count("https://") == 10
    assert "private network" in (await job.use("web_fetch", url=f"{web.origin}/find/search")).text
    assert web.urls == [f"{web.origin}/find/search?q=th%C3%A9+%26+cake&format=json"]


async def test_brave_waits_out_its_limit_for_a_second(web, job):
    hit = {"title": "Tea &amp; cake", "url": "https://tea.test/", "description": "It&#x27;s hot"}
    limits = {"X-RateLimit-Limit": "1, 0", "X-RateLimit-Remaining": "0, 0", "X-RateLimit-Reset": "1, 900000"}
    found = json.dumps({"type": "search", "web": {"results": [hit]}})
    replies = iter([Reply(status=429, headers=limits), found, '{"type": "search"}'])
    web.pages[BRAVE] = lambda _: next(replies)
    await job.open(search_provider="brave", search_key=KEY)
    assert (await job.use("web_search", query="tea")).text == "1. Tea & cake\nhttps://tea.test/\nIt's hot"
    assert "Nothing was found" in (await job.use("web_search", query="zzz")).text
    assert {visit.headers["x-subscription-token"] for visit in web.visits} == {KEY}


async def test_tavily_gets_the_key_and_nobody_else_does(web, job):
    refusal = Reply(json.dumps({"detail": {"error": f"{KEY} has expired"}}), 401)
    replies = iter([json.dumps({"results": [HIT]}), refusal])
    web.pages[TAVILY] = lambda _: next(replies)
    await job.open(search_provider="tavily", search_key=KEY)
    assert "https://tea.test/" in (await job.use("web_search", query="tea")).text
    assert web.visits[0].headers["authorization"] == f"Bearer {KEY}"
    assert json.loads(web.visits[0].body) == {"query": "tea", "max_results": 10}
    assert "has expired). It refused the key" in (await job.use("web_search", query="tea")).text

    await job.access.mark_private("a test")
    await job.turn(call("web_search", query="our prices"))
    (approval,) = await job.gateway.approvals.pending(job.session.id)
    assert "our prices" in approval.detail
    assert len(web.visits) == 2
    assert KEY not in f"{job.model.requests} {await job.runtime.log.read(job.session.id)} {approval}"


MONTH_SPENT = {"x-ratelimit-limit": "1, 9", "x-ratelimit-remaining": "1, 0", "x-ratelimit-reset": "1, 90000"}


@pytest.mark.parametrize(
    ("provider", "status", "headers", "body", "words"),
    [
        ("searxng", 403, {}, "Forbidden", "search.formats"),
        ("searxng", 429, {}, "", "limiter"),
        ("searxng", 200, {}, "<html>", "QUOR_SEARCH_URL"),
        ("searxng", 200, {}, '{"results": [], "unresponsive_engines": [["one", "CAPTCHA"]]}', "one: CAPTCHA"),
        ("brave", 422, {}, '{"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}', "QUOR_SEARCH_KEY"),
        ("brave", 422, {}, '{"error": {"code": "VALIDATION", "detail": "Too long"}}', "Too long.*shorter"),
        ("brave", 429, MONTH_SPENT, "", "used up"),
        ("tavily", 432, {}, '{"detail": {"error": "Plan limit"}}', "Plan limit.*used up"),
        ("tavily", 429, {"retry-after": "60"}, "", "in 60 s"),
        ("tavily", 500, {}, "[]", "later"),
    ],
)
def test_errors_name_the_next_step(provider, status, headers, body, words):
    with pytest.raises(ToolError, match=words):
        SearchService(provider, key=KEY).hits(Fetched("", status, headers, body.encode()))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"search_provider": "searxng"}, "QUOR_SEARCH_URL"),
        ({"search_provider": "brave"}, "QUOR_SEARCH_KEY"),
        ({"search_provider": "tavily", "search_key": KEY, "search_url": "http://relay.test"}, "https://"),
    ],
)
def test_half_a_setting_is_refused(settings, words):
    with pytest.raises(QuorError, match=words):
        load_settings(**settings)
