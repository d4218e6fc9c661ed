"""Against the protocol's reference server, `server-everything`, over both transports."""

import os
import socket
import subprocess
from pathlib import Path

import httpx2
import pytest

from quor.apps import NewMcpServer, add_mcp_server, describe_actions
from quor.apps.definition import Action
from quor.errors import QuorError
from quor.gateway import Policy
from quor.sandbox.toolkit import locate_toolkit
from tests.apps.test_apps import answered
from tests.fakes.desk import Authority, answer
from tests.fakes.model import call
from tests.fakes.web import Reply

PACKAGES = Path(__file__).with_name("node_modules")
SERVER = "@modelcontextprotocol/server-everything/dist/index.js"


@pytest.fixture
def everything():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [locate_toolkit().folder / "bin/node", PACKAGES / SERVER, "streamableHttp"]
    options = {
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.PIPE,
        "env": os.environ | {"PORT": str(port)},
    }
    with subprocess.Popen(command, **options) as process:
        assert any(b"listening" in line for line in process.stderr)
        yield f"http://127.0.0.1:{port}/mcp"
        process.kill()


async def add(job, **fields):
    apps = (job.runtime or (await job.open()).runtime).apps
    user = await job.runtime.users.behind(None) or await job.runtime.users.add("a@example.com", "admin")
    return await add_mcp_server(
        apps, NewMcpServer(title="Kit", **fields), user.id, "https://quor.test/back"
    ), user


def use(job, action, **arguments):
    return job.use("use_app", app="kit", action=action, arguments=arguments)


async def test_a_command_runs_in_the_sandbox_and_each_tool_has_a_policy(job):
    await job.open()
    await job.gateway.set_policy(Policy(folders=[{"name": "node_modules", "path": str(PACKAGES)}]), None)
    with pytest.raises(QuorError, match="no-such-server: command not found"):
        await add(job, command="no-such-server")
    app, _ = await add(job, command=f"echo Hello; node /mnt/node_modules/{SERVER}")
    assert (await use(job, "get-sum", a=2, b=3)).text == "The sum of 2 and 3 is 5."
    assert '"HOME":"/home/quor"' in (await use(job, "get-env")).text
    assert "-file.png" in (await use(job, "get-tiny-image")).text
    assert (await use(job, "get-sum", a="two")).status == "error"
    await job.workspace.stop()
    await job.runtime.apps.registry.change("kit", policies={"echo": "ask", "get-env": "deny"})
    assert "An admin does not allow" in (await use(job, "get-env")).text
    card = await answered(job, "once", call("use_app", app="kit", action="echo", arguments={"message": "Hi"}))
    assert (card.detail, job.last_told()) == ('echo\n{\n  "message": "Hi"\n}', "Echo: Hi")

    many = [
        Action(name=f"tool_{n}", summary=f"Does job {n}", notes="x " * 500, effect="read") for n in range(200)
    ]
    before = job.model.requests[-1]
    grown = app.definition.model_copy(update={"actions": [*many, *app.definition.actions]})
    app = await job.runtime.apps.registry.change("kit", definition=grown)
    found = await job.use("find_actions", app="kit", query="add two numbers: sum")
    after = job.model.requests[-1]
    assert (after["tools"], after["messages"][0]) == (before["tools"], before["messages"][0])
    assert ("## get-sum" in found.text, "tool_7" in found.text) == (True, False)
    assert len(describe_actions(app, "", 24_000)) < 12_000


async def test_a_private_server_works_once_an_admin_names_it_and_only_through_its_tools(job, everything):
    await job.open()
    assert "private network" in (await job.use("web_fetch", url=everything)).text
    await add(job, url=everything)
    assert (await use(job, "echo", message="héllo")).text == "Echo: héllo"
    assert await job.gateway.is_private(job.session.workspace_id)
    assert "through its tools alone" in (await job.use("web_fetch", url=everything)).text


async def test_oauth_is_discovered_registered_and_refreshed(web, job, everything):
    authority, url, issuer = Authority(), "https://mcp.test/mcp", "https://login.test"

    def guarded(visit):
        if not authority.admits(visit):
            return Reply("", 401, {"WWW-Authenticate": 'Bearer resource_metadata="https://mcp.test/about"'})
        if visit.method == "GET":
            return Reply("", 405)
        headers = {name: value for name, value in visit.headers.items() if name != "host"}
        got = httpx2.request(
            visit.method, everything, headers=headers, content=visit.body, trust_env=False, timeout=60
        )
        kept = {
            name.title(): got.headers[name]
            for name in ("content-type", "mcp-session-id")
            if name in got.headers
        }
        return Reply(got.content, got.status_code, kept)

    endpoints = {
        f"{name}_endpoint": f"{issuer}/{name}" for name in ("authorization", "token", "registration")
    }
    methods = {
        "token_endpoint_auth_methods_supported": ["client_secret_post"],
        "response_types_supported": ["code"],
    }
    web.pages |= {
        url: guarded,
        "https://mcp.test/about": answer(
            {"resource": url, "authorization_servers": [issuer], "scopes_supported": ["use"]}
        ),
        f"{issuer}/.well-known/oauth-authorization-server": answer(
            {"issuer": issuer, **endpoints, **methods}
        ),
        f"{issuer}/registration": answer({"client_id": "made", "client_secret": "client-secret"}, 201),
        f"{issuer}/token": authority.token,
    }
    app, user = await add(job, url=url)
    apps = job.runtime.apps
    assert (await job.use("find_actions", app="kit")).connect == "kit"
    address = await apps.connections.begin(user.id, app, "https://quor.test/back", "/")
    assert ("client_id=made" in address, "scope=use" in address) == (True, True)
    await apps.connect_by_code(user.id, **authority.consent(address))
    assert (await use(job, "echo", message="one")).text == "Echo: one"
    authority.revoke()
    assert (await use(job, "echo", message="two")).text == "Echo: two"
    assert [grant["resource"] for grant in authority.grants] == [url, url]
    authority.revoke(for_good=True)
    assert (await use(job, "echo", message="three")).connect == "kit"
