"""The program that test_fuzzing.py runs. It exits with the requests that failed."""

import gc
import os
import sys
from collections import defaultdict

import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.fakes.model import ScriptedModel, say
from tests.postgresql import shared_server
from tests.serving import Server

EXAMPLES = int(os.environ.get("QUOR_TEST_EXAMPLES", "3"))


def furnish(server, api):
    """Real ids for the routes' parameters. With made-up ones, few requests would get past a 404."""
    session = api.session()
    session.turn()
    api.ok("POST", f"{session.path}/files", files={"file": ("outputs/a.html", b"<h1>Hello</h1>")})

    def made(path, **fields):
        return api.ok("POST", path, json=fields)["id"]

    return {
        "session_id": session.id,
        "path": "outputs/a.html",
        "app_id": "github",
        "user_id": server.user().user.id,
        "directory_id": made("/directories", name="Mine"),
        "group_id": made("/admin/groups", name="Sales", members=[]),
        "space_id": made("/spaces", name="Team"),
        "member_id": server.user().user.id,
        "token_id": made("/tokens", name="Spare"),
        "schedule_id": made("/schedules", name="Yearly", prompt="Go", cron="0 0 1 1 *"),
        "terminal_id": made(f"{session.path}/terminals"),
        "skill_id": made("/skills/from-text", text="---\ndescription: A.\n---"),
        "source_id": made("/knowledge/sources", kind="uploads"),
        "share_id": made(f"{session.path}/shares?path=outputs/a.html", scope="private"),
    }


def lateness(operation):
    """What removes a thing, or can turn Sandbox off, goes after what needs it."""
    removes = operation.method == "delete"
    admin = "/admin/" in operation.path
    return admin, removes, -len(operation.path) if removes else 0, operation.method != "get"


def statuses(operation, api, names, failures):
    found = set()
    for mode in GenerationMode:

        @seed(EXAMPLES)
        @settings(
            max_examples=EXAMPLES,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def send(case):
            for name in case.path_parameters or ():
                if name in names and (name != "path" or not found):
                    case.path_parameters[name] = names[name]
            response = case.call(headers={"Authorization": api.headers["Authorization"]}, timeout=120)
            found.add(response.status_code)
            if response.status_code == 500:
                failures[operation.label].append(f"{case.path_parameters} {case.query} {case.body!r:.500}")

        try:
            send()
        except (Unsatisfiable, schemathesis.core.control.SkipTest):
            continue  # it takes nothing that could be invalid
    return found


def main():
    gc.freeze()  # or the collector walks through all the libraries again and again
    gc.set_threshold(50_000)
    with ScriptedModel() as model, Server() as server:
        if "QUOR_DATABASE_URL" in os.environ:  # that one is outside our network namespace
            os.environ["QUOR_DATABASE_URL"] = shared_server().create()
        os.environ.update(model.env)
        model.respond = lambda request: say("Done.")
        api = server.start(max_repairs=0, embedding_model="none").user("admin")
        names, failures = furnish(server, api), defaultdict(list)
        schema = schemathesis.openapi.from_url(f"{server.url}/api/openapi.json", timeout=120)
        operations = [each.ok() for each in schema.get_all_operations()]
        finite = [each for each in operations if not each.path.endswith("/events")]  # a stream never ends
        answers = [statuses(each, api, names, failures) for each in sorted(finite, key=lateness)]
    succeeded = sum(any(status < 300 for status in each) for each in answers)
    print(f"{len(answers)} operations, of which {succeeded} were also carried out")
    assert succeeded > len(answers) / 2, "most requests never reached their route"
    sys.exit("\n".join(f"{label}: {cases[0]}" for label, cases in failures.items()) or None)


if __name__ == "__main__":
    main()
