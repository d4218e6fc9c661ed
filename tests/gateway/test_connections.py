"""How connections begin, end and are cleared away."""

import asyncio
import base64
import os
import threading
from ipaddress import ip_address

import pytest

from quor.gateway import Destination
from quor.gateway.upstream import PrivateAddress, Upstream
from tests.fakes.web import Raw
from tests.gateway.rig import python, until


async def test_each_direction_of_a_tunnel_ends_by_itself(rig, web):
    def count(reader, writer):
        writer.write(str(len(reader.read())).encode())

    web.pages["*"] = Raw(count)
    await rig.open(private_services=[f"127.0.0.1:{web.port}"])
    script = f"""
s = tunnel("127.0.0.1:{web.port}")
s.sendall(b"GET / HTTP/1.0\\r\\n\\r\\n" + bytes(5_000_000))
s.shutdown(socket.SHUT_WR)
print(s.makefile().read())
"""
    assert await rig.output(python(script)) == "5000000\n"


async def test_a_hello_in_pieces_is_read_whole(rig, web):
    await rig.open()
    script = """
for name in ("site.test", "evil.test"):
    hello = ssl.MemoryBIO()
    try:
        ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), hello, server_hostname=name).do_handshake()
    except ssl.SSLWantReadError:
        s, message = tunnel("site.test:443"), hello.read()[5:]
    for start in range(0, len(message), 50):
        piece = message[start : start + 50]
        s.sendall(b"\\x16\\3\\1\\0" + bytes([len(piece)]) + piece)
        time.sleep(0.002)
    print(s.recv(1))
"""
    assert (await rig.output(python(script))).split() == ["b'\\x16'", "b''"]


async def test_a_server_that_drops_a_kept_connection_is_dialled_again(rig, web):
    web.pages["*"] = Raw(
        lambda reader, writer: writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
    )
    await rig.open(deny=["site.test/closed"])
    assert await rig.output("curl -sS --rate 2/s -d x 'https://site.test/[1-2]'") == "okok"


async def test_an_answer_that_is_cut_short_does_not_look_whole(rig, web):
    start = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n"
    web.pages["*"] = Raw(lambda reader, writer: writer.write(start))
    await rig.open(deny=["site.test/closed"])
    assert "outstanding read data" in (await rig.run("curl -sS https://site.test/")).text


async def test_servers_inside_are_reached_with_the_network_off(rig):
    await rig.open(mode="off")
    await rig.output("""
        echo hello >page; python3 -S -m http.server -b 127.0.0.1 8000 &>/dev/null &
        until curl -s --noproxy '*' 127.0.0.1:8000 >/dev/null; do sleep 0.05; done
    """)
    assert await rig.output("curl -sS localhost:8000/page; curl -sSp 127.0.0.1:8000/page") == "hello\n" * 2
    assert not await rig.audit(None)
    assert "Nothing listens there inside" in await rig.output("curl -s localhost:8001; curl -s $HTTP_PROXY")
    assert await rig.refusals() == ["nothing listens inside"] * 2


def belongings(sandbox):
    connection = sandbox._connection
    tasks = [task for task in asyncio.all_tasks() if "quor/gateway/" in task.get_coro().cr_code.co_filename]
    links = (os.path.realpath(f"/proc/self/fd/{each}") for each in os.listdir("/proc/self/fd"))
    return (
        len(tasks),
        len(connection._serving),
        len(connection._streams),
        sum("socket:" in each for each in links),
    )


async def test_200_connections_are_open_at_once_and_leave_nothing_behind(rig, web, caplog):
    everyone = threading.Barrier(200, timeout=100)
    web.pages["*"] = lambda visit: f"{everyone.wait()}\n"
    await rig.open(deny=["site.test/closed"])
    sandbox = await rig.job.workspace.sandbox()
    idle = (0, 0, 0, belongings(sandbox)[-1])
    addresses = "'http://site.test/[1-180]' 'https://site.test/[1-10]' 'https://tunnel.test/[1-10]'"
    text = await rig.output(f"curl -s -Z --parallel-immediate --parallel-max 200 {addresses} 2>/dev/null")
    assert sorted(map(int, text.split())) == list(range(200))
    await until(lambda: belongings(sandbox) == idle)
    assert not caplog.records


async def test_a_silent_server_does_not_keep_the_connection_of_a_program_that_has_gone(rig, web, monkeypatch):
    monkeypatch.setattr("quor.gateway.proxy.LINGER_SECONDS", 0.1)
    release = threading.Event()
    web.pages["*"] = Raw(lambda reader, writer: release.wait())
    await rig.open(deny=["site.test/closed"])
    sandbox = await rig.job.workspace.sandbox()
    try:
        await rig.run(
            "curl -sZ --parallel-immediate http://site.test https://site.test https://tunnel.test &"
        )
        await until(lambda: len(web.visits) == 3)
        await asyncio.sleep(0.3)
        assert belongings(sandbox)[1] == 3  # a program that still waits is left alone
        await rig.output(
            "for each in /proc/[0-9]*; do [ $(<$each/comm) != curl ] || kill -9 ${each##*/}; done"
        )
        await until(lambda: belongings(sandbox)[:3] == (0, 0, 0))
    finally:
        release.set()


async def test_what_is_not_http_is_refused_and_logged(rig):
    await rig.open()
    script = """
for text in (b"\\5\\1\\0", b"GET / HTTP/1.0", b"TRACE http://site.test/ HTTP/1.0"):
    s = socket.create_connection(PROXY)
    s.sendall(text + b"\\r\\n\\r\\n")
    print(s.makefile().read().split()[1])
"""
    assert (await rig.output(python(script))).split() == ["400"] * 3
    reasons = ("takes HTTP/1.1", "must begin with http", "method is not passed on")
    assert all(reason in rule for reason, rule in zip(reasons, await rig.refusals(), strict=True))


async def test_a_refusal_names_the_destination_and_who_can_allow_it(rig):
    await rig.open(deny=["site.test"])
    message = "Quor blocked a request to site.test:{}. An admin has put it on the deny list."
    assert message.format(80) in await rig.output("curl -s http://site.test/a?key=hidden")
    assert message.format(443) in (await rig.run(python("tunnel('site.test:443')"))).text
    entries = [(each.method, each.destination, each.path, each.rule) for each in await rig.audit("blocked")]
    assert entries == [
        ("GET", "site.test:80", "/a", "deny list: site.test"),
        ("CONNECT", "site.test:443", "", "deny list: site.test"),
    ]


async def test_every_address_of_a_name_is_judged_and_the_judged_one_is_dialled(rig, web, monkeypatch):
    """Here 127.0.0.1 passes for public, and 127.0.0.2 for private."""
    monkeypatch.setattr("quor.gateway.upstream.is_public", ip_address("127.0.0.1").__eq__)
    upstream, site = Upstream(proxy_resolves=False), Destination("www.company.test", web.port)
    await (await upstream.open(site, "https", may_be_private=False)).stream.aclose()
    assert rig.looked_up == [site.host]
    rig.addresses = ["127.0.0.1", "127.0.0.2"]
    for destination in (site, Destination("behind-the-proxy.test", 443)):
        with pytest.raises(PrivateAddress):
            await upstream.open(destination, None, may_be_private=False)
    assert not web.tunnels


@pytest.mark.parametrize("right", [True, False])
async def test_a_company_proxy_gets_its_password_and_the_sandbox_does_not(rig, web, monkeypatch, right):
    pair = base64.b64encode(b"quor:p@ss-for-proxy").decode()
    web.authorization = f"Basic {pair}" if right else "Basic another"
    web.pages["*"] = lambda visit: f"[{visit.headers.get('proxy-authorization')}]"
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, web.origin.replace("//", "//quor:p%40ss-for-proxy@"))
    await rig.open(deny=["site.test/closed"])
    text = await rig.output("curl -s https://site.test http://site.test; env")
    assert "for-proxy" not in text
    if right:
        assert text.startswith("[None][Basic ****")
        assert await rig.output("curl -sS https://tunnel.test") == "[None]"
    else:
        assert text.count("The company's proxy answered 407") == 2
    assert not rig.looked_up


async def test_a_key_in_the_hosts_bundle_stays_on_the_host(rig, web):
    web.authority.private_key_pem.write_to_path(web.env["SSL_CERT_FILE"], append=True)
    await rig.open()
    labels = await rig.output("grep -o 'BEGIN[A-Z ]*' $SSL_CERT_FILE")
    assert labels.splitlines() == ["BEGIN CERTIFICATE"] * 2
