"""Connects a job to HubSpot, GitHub, Linear and Notion, and plays the user who is asked."""

import asyncio

from quor.apps.registry import App, catalogue
from quor.gateway.addresses import split_url
from quor.gateway.examining import examined
from quor.gateway.rules import Request
from quor.gateway.services import use_of
from tests.fakes.api import CLIENT_ID, CLIENT_SECRET
from tests.fakes.model import say


async def connect(job, **stand_ins):
    """Returns the user. With None for a stand-in, that App is only enabled."""
    apps = (await job.open()).runtime.apps
    user = await job.runtime.users.add("ada@company.test", "admin")
    for app_id, stand_in in stand_ins.items():
        await apps.registry.change(app_id, enabled=True, client_id=CLIENT_ID, secret=CLIENT_SECRET)
        if stand_in:
            await apps.connect_by_token(user.id, app_id, stand_in.token)
    return user


async def allow_all(job, app_id):
    policies = {action.name: "allow" for action in catalogue()[app_id].actions}
    await job.runtime.apps.registry.change(app_id, policies=policies)


def recognised(app_id, sent):
    """The names that the gateway gives to a request that a stand-in got."""
    service = App(catalogue()[app_id], built_in=True).service
    scheme, destination, target = split_url(sent.url)
    request = Request(destination, sent.method, scheme, target, bool(sent.body))
    return [action.name for action in use_of(examined(request, service, sent.body, True), service).actions]


async def play(job, decisions, *steps):
    """A whole turn, in which the user makes these decisions. Returns the cards, and the tools' results."""
    cards, gateway, decisions = [], job.gateway, list(decisions)

    async def decide():
        for card in await gateway.approvals.pending(job.session.id):
            cards.append(card)
            await gateway.decide(card, decisions.pop(0) if decisions else "reject", "", None)

    earlier = len(await job.runtime.log.read(job.session.id))
    turn = asyncio.create_task(job.turn(*steps, say("Done.")))
    while not (await asyncio.wait([turn], timeout=0.05))[0]:  # a program waits while the user is asked
        if any(card.call_id is None for card in await gateway.approvals.pending(job.session.id)):
            await decide()
    await turn
    while await gateway.approvals.pending(job.session.id):  # a tool call sets the turn aside
        await decide()
        async with job.runtime.worker.hold(job.session.id) as resumed:
            await resumed.run()
    events = (await job.runtime.log.read(job.session.id))[earlier:]
    return cards, [event for event in events if event.type == "tool_result"]
