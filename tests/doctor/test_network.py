import socket

import pytest

from quor.doctor import network
from tests.fakes.web import Reply


async def registries():
    return {finding.name: finding async for finding in network.registries()}


async def test_pip_and_npm_download_through_the_gateway(mirror):
    pip, npm = (await registries()).values()
    assert (pip.status, "mirror.test" in pip.detail) == ("ok", True), pip
    assert "https://mirror.test/python/files/six-1.0-py3-none-any.whl" in mirror.urls
    if "not found inside" in npm.detail:
        pytest.skip("npm is not installed where a sandbox can see it")
    assert npm.status == "ok", npm
    assert "https://mirror.test/node/ms.tgz" in mirror.urls


async def test_a_mirror_whose_certificate_is_not_trusted(mirror):
    mirror.untrusted.add("mirror.test")
    pip = (await registries())["pip"]
    assert (pip.status, "SSL_CERT_FILE" in pip.detail) == ("warning", True), pip


@pytest.mark.parametrize(
    ("index", "detail", "fix"),
    [
        (
            Reply('<a href="https://files.test/six-1.0-py3-none-any.whl">six</a>'),
            "files.test",
            "`registries`",
        ),
        (Reply(status=401), "answered 401", "password"),
        (Reply(status=404), "could not download six", "index-url"),
    ],
)
async def test_a_mirror_that_does_not_serve_warns_with_its_fix(mirror, index, detail, fix):
    index.headers["Content-Type"] = "text/html"
    mirror.pages["https://mirror.test/python/simple/six/"] = index
    pip = (await registries())["pip"]
    assert (pip.status, detail in pip.detail, fix in pip.fix) == ("warning", True, True), pip


def test_the_bundle_is_loaded(web, monkeypatch, tmp_path):
    assert network.certificates().detail == f"1 trusted, from {web.env['SSL_CERT_FILE']}"
    (tmp_path / "notes.txt").write_text("Not a certificate")
    for name, words in (("notes.txt", "no PEM certificates"), ("missing", "No such file")):
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / name))
        finding = network.certificates()
        assert (finding.status, words in finding.detail) == ("warning", True)


def test_the_proxy_is_tried_and_its_password_never_shown(web, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for url, status, words in (
            (f"http://me:hush@127.0.0.1:{web.port}", "ok", f"127.0.0.1:{web.port} answers"),
            (f"http://me:hush@127.0.0.1:{closed.getsockname()[1]}", "warning", "does not answer"),
            (f"socks5://me:hush@127.0.0.1:{web.port}", "warning", "HTTPS_PROXY is not an http://"),
        ):
            monkeypatch.setenv("https_proxy", url)
            finding = network.proxy()
            assert (finding.status, words in finding.detail) == (status, True)
            assert "hush" not in repr(finding)
