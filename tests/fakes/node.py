"""Stands in for a Kubernetes node: its kubelet, container runtime, volume driver and network plug-in.

Run as root, in a process of its own. Each Pod gets a network namespace with loopback alone, and each
container runs under bubblewrap with the mounts, user and limits of its spec. The one image is this machine's
/usr and the toolkit. A Pod's address is on the machine's loopback, from where connections are passed in.

The node's `fault` annotation makes it fail, for Pods that start afterwards:

    unenforced   NetworkPolicies are accepted and ignored
    walled       no Pod reaches the server, whatever the policies say
    dropping     what is denied is dropped, not refused
    group-kill   running out of memory ends the whole container, as under cgroup v2
    deaf         a deleted Pod is never reported gone, as when the node is down
"""

import asyncio
import ctypes
import fcntl
import itertools
import json
import os
import shutil
import signal
import socket
import ssl
import struct
import subprocess
import sys
import traceback
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2

from quor.sandbox.allotment import Allotment
from quor.sandbox.backends import cgroups, layout
from quor.sandbox.toolkit import PYTHON, ensure_toolkit

NAME, IMAGE, STORAGE_CLASS = "stand-in", "registry.invalid/quor-sandbox:test", "stand-in"
_NETWORK, _MOUNTS, _PRIVATE_TREE, _DETACH = 0x40000000, 0x20000, 0x44000, 2
_UNITS = {"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "k": 10**3, "M": 10**6, "G": 10**9, "m": 0.001}


def call(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), name)


def quantity(text):
    number = text.rstrip("KMGikm")
    return int(number) * _UNITS.get(text[len(number) :], 1)


async def relay(near, far):
    async def pump(reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 18):
                writer.write(data)
                await writer.drain()
        writer.close()

    await asyncio.gather(pump(near[0], far[1]), pump(far[0], near[1]))


class Node:
    def __init__(self, client, folder, probe_port):
        self.client, self.folder, self.probe_port = client, folder, probe_port
        self.pods = {}
        self.toolkit = ensure_toolkit()
        self.addresses = (f"127.{os.getpid() % 250 + 2}.{n // 250}.{n % 250 + 1}" for n in itertools.count())
        self._tasks = set()

    async def run(self):
        room = {"cpu": "64", "memory": "64Gi", "pods": "250"}
        status = {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]}
        await self.send("POST", "/api/v1/nodes", {"metadata": {"name": NAME}, "status": status})
        await self.send("PATCH", f"/api/v1/nodes/{NAME}", {"spec": {"taints": None}})
        kind = {"metadata": {"name": STORAGE_CLASS}, "provisioner": "stand.in/folders"}
        kind["metadata"]["annotations"] = {"storageclass.kubernetes.io/is-default-class": "true"}
        await self.send("POST", "/apis/storage.k8s.io/v1/storageclasses", kind)
        self.begin(self.watch("pods", self.on_pod, fieldSelector=f"spec.nodeName={NAME}"))
        self.begin(self.watch("persistentvolumeclaims", self.on_claim))
        print("ready", flush=True)
        await asyncio.to_thread(sys.stdin.read)  # until the tests end, however they do
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)

    def begin(self, work):
        def done(task):
            self._tasks.discard(task)
            if not task.cancelled() and task.exception():
                traceback.print_exception(task.exception())

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(done)

    async def send(self, method, path, body=None):
        kind = "merge-patch+json" if method == "PATCH" else "json"
        headers = {"Content-Type": f"application/{kind}"}
        response = await self.client.request(method, path, content=body and json.dumps(body), headers=headers)
        assert response.is_success or response.status_code in (404, 409), response.text
        return response.json()

    async def fault(self):
        return (
            (await self.send("GET", f"/api/v1/nodes/{NAME}"))["metadata"].get("annotations", {}).get("fault")
        )

    async def watch(self, kind, handle, **query):
        while True:
            async with self.client.stream(
                "GET", f"/api/v1/{kind}", params={"watch": 1, "resourceVersion": 0, **query}
            ) as response:
                async for line in response.aiter_lines():
                    event = json.loads(line)
                    await handle(event["object"], event["type"] == "DELETED")

    async def on_pod(self, pod, gone):
        if (uid := pod["metadata"]["uid"]) not in self.pods:
            self.pods[uid] = Pod(self, pod)
            self.begin(self.pods[uid].live())
        if gone or "deletionTimestamp" in pod["metadata"]:
            self.pods[uid].deleted.set()

    async def on_claim(self, claim, gone):
        metadata, spec = claim["metadata"], claim["spec"]
        folder = self.folder / "volumes" / (name := f"pvc-{metadata['uid']}")
        if gone:
            shutil.rmtree(folder, ignore_errors=True)
            await self.send("DELETE", f"/api/v1/persistentvolumes/{name}")
        elif spec.get("storageClassName") == STORAGE_CLASS and not folder.exists():
            folder.mkdir(parents=True)
            volume = {key: spec[key] for key in ("accessModes", "storageClassName")}
            volume |= {"capacity": spec["resources"]["requests"], "hostPath": {"path": str(folder)}}
            volume["claimRef"] = {key: metadata[key] for key in ("name", "namespace", "uid")}
            await self.send("POST", "/api/v1/persistentvolumes", {"metadata": {"name": name}, "spec": volume})


class Pod:
    def __init__(self, node, pod):
        self.node, self.metadata, self.spec = node, pod["metadata"], pod["spec"]
        self.namespace = f"namespaces/{self.metadata['namespace']}"
        self.path = f"/api/v1/{self.namespace}/pods/{self.metadata['name']}"
        self.user = self.spec["securityContext"]["runAsUser"]
        self.deleted = asyncio.Event()
        self.address = next(node.addresses)
        self.states = {}
        self.reporting = asyncio.Lock()

    async def live(self):
        with ExitStack() as self.stack:
            self.fault = await self.node.fault()
            self.stack.callback(shutil.rmtree, self.node.folder / self.metadata["uid"], ignore_errors=True)
            self.volumes = {each["name"]: await self.make_volume(each) for each in self.spec["volumes"]}
            await self.make_network()
            running = asyncio.create_task(self.run())
            try:
                await self.deleted.wait()
            finally:
                running.cancel()
                with suppress(asyncio.CancelledError):
                    await running
        if self.fault != "deaf":
            order = {"gracePeriodSeconds": 0, "preconditions": {"uid": self.metadata["uid"]}}
            await self.node.send("DELETE", self.path, order)

    async def run(self):
        first = self.spec["containers"][0]
        if first["image"] != IMAGE:
            self.states[first["name"]] = {
                "waiting": {"reason": "ErrImagePull", "message": "manifest unknown"}
            }
            return await self.report("Pending")
        for each in self.spec.get("initContainers", []):
            if await self.run_container(each):
                return await self.report("Failed")
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self.run_container(each)) for each in self.spec["containers"]]
        return await self.report("Failed" if any(each.result() for each in tasks) else "Succeeded")

    async def report(self, phase):
        async with self.reporting:
            status = {"phase": phase, "podIP": self.address, "podIPs": [{"ip": self.address}]}
            for key in ("initContainer", "container"):
                status[f"{key}Statuses"] = [
                    {"name": each["name"], "image": each["image"], "state": self.states[each["name"]]}
                    for each in self.spec.get(f"{key}s", [])
                    if each["name"] in self.states
                ]
            if not self.deleted.is_set():
                await self.node.send("PATCH", f"{self.path}/status", {"status": status})

    async def make_volume(self, volume):
        if claim := volume.get("persistentVolumeClaim"):
            path = f"/api/v1/{self.namespace}/persistentvolumeclaims/{claim['claimName']}"
            folder = self.node.folder / "volumes" / (await self.node.send("GET", path))["spec"]["volumeName"]
        else:
            folder = self.node.folder / self.metadata["uid"] / volume["name"]
            folder.mkdir(parents=True)
            if volume["emptyDir"].get("medium") == "Memory":
                size = b"size=%d" % quantity(volume["emptyDir"]["sizeLimit"])
                call("mount", b"tmpfs", bytes(folder), b"tmpfs", 0, size)
                self.stack.callback(call, "umount2", bytes(folder), _DETACH)
        os.chown(folder, 0, self.spec["securityContext"]["fsGroup"])
        folder.chmod(0o2770 if claim else 0o2777)
        return folder

    @contextmanager
    def inside(self):
        """Sockets and processes that the block makes are in the Pod's network. It must not await."""
        with open("/proc/thread-self/ns/net") as outside:
            try:
                if hasattr(self, "network"):
                    call("setns", self.network.fileno(), _NETWORK)
                else:
                    call("unshare", _NETWORK)
                    self.network = self.stack.enter_context(open("/proc/thread-self/ns/net"))  # noqa: SIM115
                yield
            finally:
                call("setns", outside.fileno(), _NETWORK)

    async def make_network(self):
        with self.inside(), socket.socket() as handle:
            fcntl.ioctl(handle, 0x8914, struct.pack("16sH22x", b"lo", 1))  # brings loopback up
        policies = await self.node.send("GET", f"/apis/networking.k8s.io/v1/{self.namespace}/networkpolicies")
        ours = [
            each["spec"]
            for each in policies["items"]
            if each["spec"]["podSelector"].get("matchLabels", {}).items() <= self.metadata["labels"].items()
        ]

        def allows(direction, port):
            """By ports alone. The server is no Pod here, so a rule's peers are not looked at."""
            isolating = [each for each in ours if direction.title() in each["policyTypes"]]
            rules = [rule for each in isolating for rule in each.get(direction, [])]
            opened = any(
                port in [each["port"] for each in rule.get("ports", [{"port": port}])] for rule in rules
            )
            return opened or not isolating or self.fault == "unenforced"

        async def inward(*near):
            with self.inside():
                far = socket.socket()
            if far.connect_ex(("127.0.0.1", 7070)):
                far.close()
                return near[1].close()
            far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return await relay(near, await asyncio.open_connection(sock=far))

        if allows("ingress", 7070):
            self.stack.callback((await asyncio.start_server(inward, self.address, 7070)).close)
        # The chart's port stands for the one that this run's servers have. What reaches it is a listener
        # inside the Pod's own network, which answers as the server's would.
        reaches = allows("egress", 8401) and self.fault != "walled"
        if reaches or self.fault == "dropping":
            with self.inside():
                server = socket.create_server(("127.0.0.1", self.node.probe_port), backlog=1024 * reaches)
                self.stack.enter_context(server)
                if not reaches:  # with its queue full, the kernel drops what comes next
                    self.stack.enter_context(socket.create_connection(server.getsockname()))

    async def run_container(self, container):
        limits, most = Allotment(), container["resources"]["limits"]
        limits.memory, limits.processes = quantity(most["memory"]), 4096
        limits.cores = quantity(most["cpu"]) if "cpu" in most else None
        cgroup = cgroups.create(limits)
        with self.inside():
            process = subprocess.Popen(
                self.command(container, cgroup),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env={},
                start_new_session=True,
            )
        ended, starved = asyncio.Event(), False
        notice = os.pidfd_open(process.pid)
        asyncio.get_running_loop().add_reader(notice, ended.set)
        try:
            self.states[container["name"]] = {"running": {}}
            if all(each["name"] in self.states for each in self.spec["containers"]):
                await self.report("Running")
            while self.fault == "group-kill" and not (ended.is_set() or starved):
                await asyncio.sleep(0.01)
                starved = "memory" in cgroup.limits_reached()
            if not starved:
                await ended.wait()
        finally:
            asyncio.get_running_loop().remove_reader(notice)
            os.close(notice)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            said = process.communicate()[1].decode(errors="replace")  # ends with its last process
            if cgroup:
                self.stack.callback(cgroup.remove)
        code = 137 if process.returncode < 0 else process.returncode
        reason = "OOMKilled" if starved else "Error" if code else "Completed"
        self.states[container["name"]] = {"terminated": {"exitCode": code, "reason": reason, "message": said}}
        print(said, end="", file=sys.stderr, flush=True)
        if container in self.spec["containers"]:
            await self.report("Running")
        return code

    def command(self, container, cgroup):
        toolkit = self.node.toolkit
        options = ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup", "--as-pid-1"]
        options += ["--hostname", self.spec["hostname"], "--new-session", "--cap-drop", "ALL"]
        options += [word for name in ("SETUID", "SETGID", "SETPCAP") for word in ("--cap-add", f"CAP_{name}")]
        image = layout.mounts(toolkit, None, 4096, None)
        # Less what bubblewrap's own layout adds to the image, which the Pod's spec must ask for.
        for start in reversed(range(len(image))):
            if image[start] == "--size":
                image[start : start + 6] = ["--dir", image[start + 5]]
            elif image[start : start + 2] == ["--ro-bind", "/dev/null"]:
                del image[start : start + 3]
        options += image
        for path, content in layout.made_up_files(1000).items():
            (file := self.node.folder / Path(path).name).exists() or file.write_text(content)
            options += ["--ro-bind", file, path]
        for controller, folder in cgroup._folders.items() if cgroup else ():
            options += ["--perms", "0755", "--dir", "/sys/fs/cgroup"]
            options += ["--ro-bind", folder, f"/sys/fs/cgroup/{controller * (cgroup.version == 1)}"]
        for mount in container["volumeMounts"]:
            source, target = self.volumes[mount["name"]] / mount.get("subPath", ""), mount["mountPath"]
            if target.startswith(("/usr/", "/opt/toolkit/")):  # a runtime would make a file to mount upon
                root = Path("/") if target.startswith("/usr/") else toolkit.folder
                real = (root / target.removeprefix("/opt/toolkit").lstrip("/")).resolve()
                if not (real.is_file() and real.is_relative_to(root)):
                    continue
                target = real if root == Path("/") else f"/opt/toolkit/{real.relative_to(root)}"
            options += ["--ro-bind" if mount.get("readOnly") else "--bind", source, target]
        if container["securityContext"].get("readOnlyRootFilesystem"):
            options += ["--remount-ro", "/dev", "--remount-ro", "/"]
        environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "KUBERNETES_SERVICE_HOST": "192.0.2.1"}
        environment |= {"LD_LIBRARY_PATH": f"{PYTHON}/lib"} if toolkit.environment else {}
        options += [word for pair in environment.items() for word in ("--setenv", *pair)]
        user = [f"--reuid={self.user}", f"--regid={self.user}", "--clear-groups", "--no-new-privs"]
        command = ["setpriv", *user, "--inh-caps=-all", "--bounding-set=-all", *container["command"]]
        command = ["bwrap", *options, "--chdir", container["workingDir"], "--", *command]
        joins = "".join(f"echo 0 > {entrance} && " for entrance in cgroup.entrances()) if cgroup else ""
        tether = ["setpriv", "--pdeathsig=KILL", "unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
        return [*tether, "/bin/sh", "-c", f'{joins}exec "$@"', "sh", *command]


def main(url, authority, token, folder, probe_port):
    call("unshare", _MOUNTS)  # what it mounts is seen by nobody else, and goes with it
    call("mount", None, b"/", None, _PRIVATE_TREE, None)
    client = httpx2.AsyncClient(
        base_url=url,
        verify=ssl.create_default_context(cafile=authority),
        headers={"Authorization": f"Bearer {token}"},
        trust_env=False,
        timeout=None,
    )
    asyncio.run(Node(client, Path(folder), int(probe_port)).run())


if __name__ == "__main__":
    main(*sys.argv[1:])
