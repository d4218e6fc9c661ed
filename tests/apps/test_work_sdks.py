"""The services' own SDKs accept the stand-ins, and the gateway knows each of their requests as an action."""

import io
import json
import tarfile
from pathlib import Path

import pytest

from tests.apps.accounts import allow_all, connect, play, recognised
from tests.fakes.github import GitHub
from tests.fakes.hubspot import HubSpot
from tests.fakes.linear import Linear
from tests.fakes.model import call
from tests.fakes.notion import Notion

HERE = Path(__file__).parent


def used(app_id, stand_in):
    return {name for request in stand_in.requests for name in recognised(app_id, request)}


def programs():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for file in [HERE / "clients.mjs", *(HERE / "node_modules").rglob("*")]:
            if file.suffix in (".js", ".mjs", ".json") and "node_modules/graphql/" not in str(file):
                archive.add(file, file.relative_to(HERE))
    return packed.getvalue()


async def test_javascript_sdks_in_the_sandbox_are_signed_in_by_the_proxy(web, job, tmp_path):
    stand_ins = {"github": GitHub(tmp_path), "linear": Linear(), "notion": Notion()}
    github, linear, notion = (each.serve(web) for each in stand_ins.values())
    github.add("acme/shop", {"src/app.py": "print(1)"})
    notion.add_page("Handbook", "One")
    await connect(job, **stand_ins)
    for app_id, stand_in in stand_ins.items():
        await allow_all(job, app_id)
        stand_in.limited = 1
    await (await job.files()).write("sdks.tar", programs())

    cards, (result,) = await play(
        job, [], call("bash", command="tar xf sdks.tar && node clients.mjs 2>errors || cat errors")
    )
    assert (cards, result.text[0]) == ([], "{"), result.text
    assert json.loads(result.text) == {
        "github": {
            "limited": [403, "0"],
            "open": ["Three", "One"],
            "file": "print(1)",
            "viewer": "ada",
            "missing": 404,
        },
        "linear": {
            "limited": "Ratelimited",
            "issues": ["ENG-1", "ENG-2", "ENG-3"],
            "state": "Done",
            "missing": "InvalidInput",
        },
        "notion": {"blocks": ["One", "Two", "Three"], "made": "New", "missing": "object_not_found"},
    }
    assert used("github", github) >= {"create_issue", "update_issue", "list_issues", "get_file", "query"}
    assert used("linear", linear) >= {"create_issue", "update_issue", "update_issues", "query"}
    assert used("notion", notion) >= {"search", "append_blocks", "list_blocks", "create_page", "read_page"}


def test_hubspots_python_sdk(web):
    from hubspot import HubSpot as Client  # slow to import, so not while tests are being collected
    from hubspot.crm import deals

    hubspot = HubSpot().serve(web)
    for amount in range(150):
        hubspot.add("deals", dealname=f"Deal {amount}", amount=amount)
    company, owner = hubspot.add("companies", name="Kite"), hubspot.add_owner("Ada", "Lane", "a@company.test")
    settings = {"proxy": web.origin, "ssl_ca_cert": web.env["SSL_CERT_FILE"]}
    crm = Client(access_token=hubspot.token, **settings).crm

    assert sum(int(each.properties["amount"]) for each in crm.deals.get_all(properties=["amount"])) == 11_175
    made = crm.deals.basic_api.create(deals.SimplePublicObjectInputForCreate(properties={"dealname": "New"}))
    crm.deals.basic_api.update(made.id, deals.SimplePublicObjectInput(properties={"amount": "900"}))
    large = deals.FilterGroup([deals.Filter(property_name="amount", operator="GT", value="148")])
    assert crm.deals.search_api.do_search(deals.PublicObjectSearchRequest(filter_groups=[large])).total == 2
    crm.associations.v4.basic_api.create_default("deals", made.id, "companies", company)
    (link,) = crm.associations.v4.basic_api.get_page("deals", made.id, "companies").results
    assert str(link.to_object_id) == company
    assert [each.id for each in crm.owners.get_all()] == [owner]
    assert crm.pipelines.pipelines_api.get_by_id("deals", "default").stages[-1].label == "Closed Lost"
    assert "amount" in [each.name for each in crm.properties.core_api.get_all("deals").results]
    crm.deals.batch_api.archive({"inputs": [{"id": made.id}]})
    hubspot.limited = 1
    for status, words in ((429, "RATE_LIMIT"), (404, "OBJECT_NOT_FOUND")):
        with pytest.raises(deals.ApiException, match=rf"(?s)\({status}\).*{words}"):
            crm.deals.basic_api.get_by_id(made.id)
    assert used("hubspot", hubspot) == {
        *("list_records", "create_record", "update_record", "search_records", "get_record", "delete_records"),
        *("associate_records", "list_associations", "get_owner", "get_pipeline", "list_properties"),
    }
