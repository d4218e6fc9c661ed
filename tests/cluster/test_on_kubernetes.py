"""The deployment that the chart describes: several servers, PostgreSQL, S3, and a Pod for each workspace."""

from tests.cluster.fleet import freeze, names, session_on, through
from tests.kubernetes import use_kubernetes
from tests.serving import eventually

CLAIMS = "persistentvolumeclaims"


def test_a_workspace_outlives_its_server_its_pod_and_its_volume(fleet, monkeypatch):
    cluster = use_kubernetes(monkeypatch)
    first = fleet.start("first", lease_seconds=10)
    session = session_on(first)
    name = f"workspace-{session.detail()['workspace_id']}"

    def holder():
        return [cluster.find("pods", name)["metadata"]["labels"]["quor/holder"]]

    def last_result():
        assert session.until("turn_finished")["status"] == "completed"
        return session.stored("tool_result")[-1]["text"]

    def lose_the_pod():
        cluster.send("DELETE", f"pods/{name}")
        eventually(lambda: session.detail()["sandbox"] == "stopped")

    session.send(
        "echo first > notes; echo homely > ~/only; echo waiting; sleep 500\ncat notes ~/only; ls /skills"
    )
    session.until("output_delta", "waiting")
    second = fleet.start("second")
    session = through(second, session)
    assert (session.get("files/notes").text, holder()) == ("first\n", names(first))

    freeze(first)  # so its Pod lives on, until the next holder replaces it
    assert {"first", "homely", "presentations"} <= set(last_result().split())
    assert (holder(), session.stored("tool_result")[0]["status"]) == (names(second), "interrupted")

    lose_the_pod()
    session.send("echo second >> notes; cat notes ~/only")
    assert last_result().split() == ["first", "second", "homely"]

    cluster.send("DELETE", f"{CLAIMS}/{name}")
    lose_the_pod()
    session.send("cat notes; ls ~")
    assert last_result().split() == ["first", "second"]

    second.api.ok("DELETE", session.path)
    eventually(lambda: not cluster.find(CLAIMS, name) and not cluster.find("pods", name))
