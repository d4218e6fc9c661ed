"""The fictional company of examples/all-hands, as a deployment that has its Apps, knowledge and template."""

import csv
from pathlib import Path

from tests.fakes.hubspot import HubSpot
from tests.fakes.slack import Slack

EXAMPLE = Path(__file__).parents[2] / "examples/all-hands"
TEMPLATE = "all-hands-template.pptx"
GOAL = (
    "Build an all-hands slide deck for Q2 2026, on our all-hands template. Take the wins from Slack, "
    "customers and prospects from HubSpot, and the figures from the sales sync document."
)


def rows(name):
    with (EXAMPLE / name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def stand_ins(web):
    slack, hubspot = Slack("Moonbase Cheese", ("Office team", "office@moonbase.test")), HubSpot()
    messages = rows("slack.csv")
    channels = {name: slack.add_channel(name) for name in sorted({row["channel"] for row in messages})}
    authors = {name: slack.add_person(name) for name in sorted({row["author"] for row in messages})}
    for row in messages:
        slack.say(channels[row["channel"]], authors[row["author"]], row["text"], row["at"].removesuffix("Z"))
    for row in rows("hubspot.csv"):
        facts = {
            "amount": row["amount"],
            "dealstage": row["stage"],
            "closedate": f"{row['closes']}T00:00:00Z",
        }
        deal = hubspot.add("deals", dealname=f"{row['company']}: {row['deal']}", **facts)
        hubspot.link("deals", deal, "companies", hubspot.add("companies", name=row["company"]))
    return {"slack": slack.serve(web), "hubspot": hubspot.serve(web)}


def furnish(admin, apps):
    """Does what an admin would on the pages, through the same routes."""
    for name, stand_in in apps.items():
        admin.ok("PATCH", f"/admin/apps/{name}", json={"enabled": True})
        admin.ok("PUT", f"/apps/{name}/connection", json={"token": stand_in.token})
    admin.ok("POST", "/library", files={"file": (TEMPLATE, (EXAMPLE / TEMPLATE).read_bytes())})
    folder = {"kind": "folder", "name": "Sales", "scope": "organization"}
    admin.ok("POST", "/knowledge/sources", json={**folder, "options": {"path": str(EXAMPLE / "documents")}})
