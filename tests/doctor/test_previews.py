from quor.doctor.previews import domain
from tests.fakes.web import Reply


async def test_the_preview_domain_is_tried_through_to_the_server(web, server, monkeypatch):
    monkeypatch.setenv("QUOR_PUBLIC_URL", "https://quor.example.com")
    assert "QUOR_PREVIEW_DOMAIN" in (await domain()).fix
    monkeypatch.setenv("QUOR_PREVIEW_DOMAIN", "apps.example.net")
    client = server.start().client()

    def reverse_proxy(keeps_host):
        def forward(visit):
            _, _, host, path = visit.url.split("/", 3)
            answer = client.get(f"{server.url}/{path}", headers={"Host": host} if keeps_host else {})
            return Reply(answer.content, answer.status_code)

        return forward

    for keeps_host, status in ((True, "ok"), (False, "warning")):
        web.pages["*"] = reverse_proxy(keeps_host)
        assert (await domain()).status == status
