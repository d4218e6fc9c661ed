"""The files for one machine: the unit is checked, and the proxy runs."""

import re
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import trustme
from pydantic import SecretStr
from websockets.sync.client import connect

from tests.fakes.model import call, say
from tests.kubernetes import ROOT, free_port
from tests.previews.test_previews import ECHO
from tests.programs import require
from tests.serving import Client, eventually
from tests.shells import Shell

HOST = ROOT / "deploy/host"
NAME = "quor.example.com"


def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = (
        (HOST / "quor.service").read_text().replace("/opt/quor/.venv/bin", str(Path(sys.executable).parent))
    )
    for text, faulty in ((unit, False), (unit.replace("Delegate=", "Delegates="), True)):
        (tmp_path / "quor.service").write_text(text)
        command = [require("systemd-analyze"), "verify", "--man=no", tmp_path / "quor.service"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert ("quor.service" in done.stderr) == faulty, done.stderr


@contextmanager
def nginx(folder, port, upstream, certificate):
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
    site = re.sub(r"/etc/letsencrypt/\S+\.pem", f"{folder}/tls.pem", (HOST / "nginx.conf").read_text())
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8400", f":{upstream}")
    site = site.replace("listen 80", f"listen 127.0.0.1:{free_port()}").replace("/var/log/nginx", str(folder))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    main = f"daemon off; master_process off; user root; pid {folder}/pid; events {{}}"  # the user is unused
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {paths}\n{site} }}")
    with subprocess.Popen([require("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]) as process:

        def listening():
            assert process.poll() is None
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True

        try:
            eventually(listening)
            yield
        finally:
            process.kill()


def test_everything_passes_through_the_proxy(server, model, tmp_path):
    require("nginx")
    settings = dict(re.findall(r"^QUOR_(\w+)=(.*)", (HOST / "quor.env").read_text(), re.MULTILINE))
    direct = server.start(**settings).user(password=SecretStr("a long enough password"))
    authority, trusted, port = trustme.CA(), ssl.create_default_context(), free_port()
    authority.configure_trust(trusted)

    def browser(name, **headers):
        """It dials our nginx, and looks no name up."""
        hooks = {"request": [lambda request: request.extensions.update(sni_hostname=name)]}
        options = {"verify": trusted, "trust_env": False, "timeout": 120, "event_hooks": hooks}
        base = f"https://127.0.0.1:{port}" + "/api" * (name == NAME)
        return Client(
            base_url=base, headers={"Host": name, "Origin": f"https://{name}", **headers}, **options
        )

    def websocket(client, path, **options):
        headers = {name: client.headers[name] for name in ("Cookie", "Origin")}
        line = socket.create_connection(("127.0.0.1", port))
        url = f"wss://{client.headers['Host']}{path}"
        options |= {"additional_headers": headers, "proxy": None, "open_timeout": 60}
        return connect(url, sock=line, ssl=ssl_for_sockets, **options)

    ssl_for_sockets = ssl.create_default_context()
    authority.configure_trust(ssl_for_sockets)
    with (
        nginx(tmp_path, port, server.port, authority.issue_cert(NAME, "*.quor-apps.example.net")),
        browser(NAME) as api,
    ):
        login = api.post("/login", json={"email": direct.user.email, "password": "a long enough password"})
        assert "; Secure" in login.headers["set-cookie"]
        api.headers["Cookie"] = login.headers["set-cookie"].partition(";")[0]
        session = api.session()
        assert session.attach("large.bin", bytes(5 << 20)).is_success

        model.script(say("", *ECHO), call("bash", command="echo made; sleep 500"))
        session.send()
        session.until("output_delta", "made")  # while the response is still open
        session.interrupt()
        session.until("turn_finished")

        terminal = api.ok("POST", f"{session.path}/terminals", json={})
        with websocket(api, f"/api{session.path}/terminals/{terminal['id']}/socket") as line:
            Shell(line).type("echo $((6 * 7))nd\r").until("42nd")

        ticket = urlsplit(
            api.ok("POST", f"{session.path}/app/ticket", params={"path": "outputs/echo"})["url"]
        )
        assert (ticket.scheme, ticket.netloc.partition(".")[2]) == ("https", settings["PREVIEW_DOMAIN"])
        with browser(ticket.netloc) as app:
            entered = app.get(httpx2.URL(path=ticket.path, query=ticket.query.encode()))
            app.headers["Cookie"] = entered.headers["set-cookie"].partition(";")[0]
            assert app.post("/a%2Fb//c?q=%26", content=b"body").json()["path"] == "/a%2Fb//c?q=%26"
            with websocket(app, "/live", subprotocols=["chat"]) as line:
                line.send("héllo")
                assert line.recv(60) == "héllo"
    log = (tmp_path / "quor.log").read_text()
    assert (ticket.path in log, ticket.query in log) == (True, False)
