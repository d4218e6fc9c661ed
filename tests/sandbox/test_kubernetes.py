"""What is particular to the Kubernetes backend, as the chart's service account on a real control plane."""

import asyncio
import re
import select
import shutil
import socket
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from errno import EACCES, ECONNREFUSED, EPERM
from itertools import groupby
from types import SimpleNamespace

import pytest

from quor.operations.pods import PodRecords
from quor.sandbox import Limits, Sandbox, SandboxStopped, StartError, View, backend
from quor.sandbox.backends.kubernetes import isolation, line, orphans
from quor.sandbox.backends.kubernetes.api import Api
from quor.sandbox.backends.kubernetes.backend import Kubernetes
from quor.sandbox.backends.kubernetes.manifests import PORT, Ticket, control_pod, sandbox_pod
from quor.sandbox.backends.kubernetes.options import read_options
from quor.sandbox.backends.kubernetes.pods import Pod
from quor.sandbox.backends.kubernetes.volumes import claim_volume, name_of
from tests.kubernetes import SANDBOXES
from tests.sandbox.probing import attempt
from tests.serving import eventually

MB = 1 << 20
CLAIMS = "persistentvolumeclaims"
POLICIES = f"/apis/networking.k8s.io/v1/namespaces/{SANDBOXES}/networkpolicies"


def living_pods(cluster):
    return [
        each for each in cluster.send("GET", "pods")["items"] if "deletionTimestamp" not in each["metadata"]
    ]


@contextmanager
def settings(**values):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in values.items():
            patch.setenv(f"QUOR_{name.upper()}", value)
        yield


async def refused(words, storage=None):
    """Starts until it fails so: on a busy machine, a short wait can end before the cause is known."""
    for _ in range(20):
        with pytest.raises(StartError) as raised:
            await Sandbox(storage=storage).start()
        if re.search(words, str(raised.value)):
            return
    raise raised.value


async def test_a_pod_gives_commands_nothing_to_use(on_kubernetes, tmp_path):
    (tmp_path / "shared/sub").mkdir(parents=True)
    (tmp_path / "shared/sub/a").write_text("shared\n")
    (tmp_path / "shared/link").symlink_to("/etc/shadow")
    view = View(folders=(("team", tmp_path / "shared"),), hidden_programs=("git",))
    with on_kubernetes.failing("dropping"):
        async with Sandbox(Limits(cores=0.9), view=view) as sandbox:
            [pod] = living_pods(on_kubernetes)
            spec = pod["spec"]
            assert {key for each in spec["volumes"] for key in each} == {
                "name",
                "emptyDir",
            }
            assert spec["containers"][0]["resources"]["limits"] == {"cpu": "900m", "memory": "2684354560"}

            assert await attempt(sandbox, "open('/proc/self/fd/1', 'w')") == 0
            assert await attempt(sandbox, "open('/proc/1/fd/1', 'w')") == EACCES
            assert await attempt(sandbox, "c('unshare', 0x10000000)") == EPERM
            for family, address in (("INET", ("127.0.0.1", PORT)), ("UNIX", "\0quor-door")):
                dial = f"socket.socket(socket.AF_{family}).connect({address!r})"
                assert await attempt(sandbox, dial) == ECONNREFUSED
                own = f"own = socket.create_server({address!r}, family=socket.AF_{family})"
                assert await attempt(sandbox, f"{own}; {dial}") == 0
            await sandbox.run("sleep 99 & kill -9 1 -1")  # neither the guest nor the keeper is within reach
            assert (await sandbox.run("whoami; env | grep -c KUBERNETES")).text == "quor\n0\n"

            shown = await sandbox.run("cat /mnt/team/sub/a; readlink /mnt/team/link; touch /mnt/team/b")
            assert (shown.text, b"Read-only" in shown.stderr) == ("shared\n/etc/shadow\n", True)
            assert [(await sandbox.run(f"{name} --version")).status for name in ("tar", "git")] == [0, 126]
    assert not living_pods(on_kubernetes)

    ticket = Ticket.new()
    manifest = control_pod(read_options(), "", ticket)
    assert ticket.secret.hex() not in str(manifest)
    pod = Pod(Api(read_options()), manifest)
    address = await pod.start()

    def admitted_in_silence():
        caller = socket.create_connection((address, PORT))
        if not select.select([caller], [], [], 0.5)[0]:  # it is closed at once until the keeper listens
            return caller
        return caller.close()

    with eventually(admitted_in_silence), socket.create_connection((address, PORT)) as stranger:
        stranger.sendall(bytes(32))
        assert not stranger.recv(1)
        pod.start = lambda: asyncio.sleep(0, address)
        (await line.connect(pod, ticket)).close()  # neither has kept the server out
    while living_pods(on_kubernetes)[0]["status"]["phase"] == "Running":  # it ends with its connection
        await asyncio.sleep(0.05)
    nobody = SimpleNamespace(living_servers=lambda: asyncio.sleep(0, set()))
    later = datetime.now(UTC) + timedelta(minutes=2)
    assert await orphans.collect_pods(Api(read_options()), nobody, later) == 1


async def test_nothing_starts_unless_the_network_is_seen_to_be_closed(on_kubernetes, monkeypatch):
    monkeypatch.setattr(isolation, "_SETTLING", 0)
    with on_kubernetes.failing("unenforced"):
        await refused("does not keep it off the network.*enforces NetworkPolicy")
    with (
        on_kubernetes.failing("walled"),
        pytest.raises(StartError, match="check of their network cannot be trusted"),
    ):
        await Kubernetes().launch(Limits(), None, None)
    dns = {"podSelector": {}, "policyTypes": ["Egress"], "egress": [{"ports": [{"port": 53}]}]}
    on_kubernetes.send("POST", POLICIES, {"metadata": {"name": "allow-dns"}, "spec": dns})
    try:
        await refused("NetworkPolicy allow-dns would give it a way out")
    finally:
        on_kubernetes.send("DELETE", f"{POLICIES}/allow-dns")
    assert not living_pods(on_kubernetes)
    async with Sandbox() as sandbox:
        assert (await sandbox.run("true")).status == 0


async def test_a_pod_that_does_not_come_is_explained(on_kubernetes, storage):
    cluster = on_kubernetes
    classes = "/apis/node.k8s.io/v1/runtimeclasses"
    with settings(kubernetes_runtime_class="gvisor"):
        await refused('RuntimeClass "gvisor" not found')
        cluster.send("POST", classes, {"metadata": {"name": "gvisor"}, "handler": "runsc"})
        with cluster.failing("group-kill"):
            async with Sandbox(Limits(memory=64 * MB)) as sandbox:
                assert [each["spec"]["runtimeClassName"] for each in living_pods(cluster)] == ["gvisor"]
                # Memory that no process maps, so the kernel is sure to come before the keeper.
                hoard = "import os, time; os.write(os.memfd_create('a'), bytes(200 << 20)); time.sleep(60)"
                # The stand-in ends the rest a moment after the kernel has ended that, so the shell waits.
                assert (await sandbox.run(f'python -c "{hoard}"; sleep 60')).limit == "memory"
    with settings(sandbox_image="registry.invalid/misspelt"):
        await refused("misspelt, could not be pulled.*manifest unknown")
    with settings(kubernetes_start_seconds="0.5", kubernetes_placement='{"nodeSelector": {"pool": "none"}}'):
        await refused("No node in the cluster has room.*didn't match Pod's node affinity")
    with settings(kubernetes_start_seconds="0.5", kubernetes_storage_class="misspelt"):
        await refused('has not provided a volume.*"misspelt" not found', storage)
    with settings(kubernetes_placement='{"hostNetwork": true}'):
        await refused("QUOR_KUBERNETES_PLACEMENT is not valid")
    with settings(kubernetes_namespace="quor"):
        await refused("cannot create resource")
    cluster.send("POST", "resourcequotas", {"metadata": {"name": "none"}, "spec": {"hard": {"pods": "0"}}})
    try:
        eventually(lambda: cluster.find("resourcequotas", "none")["status"].get("used"))
        await refused("quota for sandboxes is used up.*limited: pods=0")
    finally:
        cluster.send("DELETE", "resourcequotas/none")
    assert not living_pods(cluster)


async def test_a_new_holder_replaces_the_old_pod_and_only_orphans_are_collected(on_kubernetes, quor_home):
    cluster, api, storage = on_kubernetes, Api(read_options()), quor_home / "workspaces/kept"
    living, known = {"one", "two"}, {"kept"}
    records = SimpleNamespace(
        own_name="one",
        living_servers=lambda: asyncio.sleep(0, living),
        known_workspaces=lambda ids: asyncio.sleep(0, known),
    )
    later = datetime.now(UTC) + timedelta(days=1)
    async with Sandbox(storage=storage) as old:
        await old.run("echo mine > a")
        with pytest.MonkeyPatch.context() as patch, cluster.failing("deaf"):
            patch.setattr(backend(), "_records", records)
            async with Sandbox(storage=storage) as new:
                with pytest.raises(SandboxStopped):
                    await old.run("sleep 60")
                await old.stop()  # which must not take its successor's Pod with it
                assert await orphans.collect_pods(api, records, later) == 0
                assert (await new.run("cat a")).text == "mine\n"
                living.remove("one")
                assert await orphans.collect_pods(api, records, later - timedelta(days=1)) == 0
                assert await orphans.collect_pods(api, records, later) == 1
                with pytest.raises(SandboxStopped):
                    await new.run("sleep 60")
    with settings(kubernetes_start_seconds="0.2"):
        await refused("has not stopped, and its node, stand-in, may be down", storage)
    cluster.send("DELETE", f"pods/{name_of(storage)}", {"gracePeriodSeconds": 0})

    await claim_volume(api, "workspace-forgotten", Limits(), "whole")
    assert await orphans.collect_claims(api, records, datetime.now(UTC)) == 0
    await orphans.collect_claims(api, records, later)
    eventually(lambda: not cluster.find(CLAIMS, "workspace-forgotten"))
    assert (await backend().measure([storage]))[1] == 1
    await backend().delete(storage)


async def test_a_volume_that_comes_back_empty_is_restored(on_kubernetes, job):
    await job.use("bash", command="echo kept > notes")
    workspace, statuses = job.workspace, []
    await workspace.stop()
    shutil.rmtree(on_kubernetes.volume_of(f"workspace-{workspace.id}") / "workspace")
    workspace.on_status["test"] = lambda: statuses.append(workspace.status)
    assert await (await job.files()).read("notes") == b"kept\n"
    assert [status for status, _ in groupby(statuses)] == ["initializing", "restoring", "running"]

    records = PodRecords(job.runtime.sessions._database, job.runtime.servers)
    assert await records.known_workspaces([workspace.id, "unknown"]) == {workspace.id}
    assert records.own_name in await records.living_servers()


async def test_a_sandbox_outlasts_the_api_server_and_not_a_guest_that_will_not_kill(
    on_kubernetes, storage, monkeypatch
):
    def disobedient(*arguments):
        manifest = sandbox_pod(*arguments)
        command = manifest["spec"]["containers"][0]["command"]
        command[4] = command[4].replace("os.kill(int(order), _KILL)", "pass")
        return manifest

    impatient = line._code().replace(b"_KILL_PATIENCE = 30", b"_KILL_PATIENCE = .1")
    monkeypatch.setattr(line, "_code", lambda: impatient)
    monkeypatch.setattr(sys.modules[Kubernetes.__module__], "sandbox_pod", disobedient)
    async with Sandbox(storage=storage) as sandbox:
        with socket.socket() as silent, pytest.MonkeyPatch.context() as patch:
            silent.bind(("127.0.0.1", 0))
            patch.setenv("KUBERNETES_SERVICE_PORT", str(silent.getsockname()[1]))
            await refused("The Kubernetes API could not be reached")
            assert await backend().tree(storage) == "whole"
            pid = int((await sandbox.run("sleep 500 & echo $!")).text)
        sandbox.kill(pid)
        with pytest.raises(SandboxStopped, match="could not be measured"):
            await sandbox.run("sleep 200")
