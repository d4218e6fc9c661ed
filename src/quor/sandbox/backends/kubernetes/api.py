"""Requests to the API server, in the sandboxes' namespace, as our service account."""

import asyncio
import functools
import json
import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx2

from quor.sandbox.backends.kubernetes.options import Options
from quor.sandbox.errors import StartError

Object = dict[str, Any]

PODS, CLAIMS, POLICIES = "pods", "persistentvolumeclaims", "networkpolicies"
_ATTEMPTS = 4
_PAGE = 500
_THREADS = ThreadPoolExecutor(16, "kubernetes")  # a slow API server must not hold up the database's


class Refused(StartError):
    def __init__(self, code: int, said: str) -> None:
        super().__init__(_explain(code, said))
        self.code = code


def _explain(code: int, said: str) -> str:
    if "exceeded quota" in said:
        return (
            "The cluster's quota for sandboxes is used up. Try again when some have stopped, or ask an admin "
            f"to raise it. Kubernetes said: exceeded quota{said.partition('exceeded quota')[2]}"
        )
    advice = "Try again" if code == 429 or code >= 500 else "Ask an admin to check the Helm release"
    return f"The cluster refused a sandbox's request. {advice}. Kubernetes said: {said}"


@functools.cache
def _client(host: str, port: int, authority: Path) -> httpx2.Client:
    """Not an asynchronous one, which would be tied to an event loop and need an owner to close it."""
    url = httpx2.URL(scheme="https", host=host, port=port)
    trusted = ssl.create_default_context(cafile=authority)
    return httpx2.Client(base_url=url, verify=trusted, trust_env=False, timeout=30)


class Api:
    def __init__(self, options: Options) -> None:
        self.options = options

    async def create(self, kind: str, body: Object) -> Object | None:
        """None if the name is taken."""
        return await self._request("POST", kind, "", body, tolerate=409)

    async def get(self, kind: str, name: str) -> Object | None:
        return await self._request("GET", kind, name, tolerate=404)

    async def annotate(self, kind: str, name: str, annotations: dict[str, str]) -> Object | None:
        return await self._request("PATCH", kind, name, {"metadata": {"annotations": annotations}}, 404)

    async def delete(self, kind: str, found: Object) -> None:
        """That very object, and never a successor of the same name."""
        body = {"preconditions": {"uid": found["metadata"]["uid"]}}
        try:
            await self._request("DELETE", kind, found["metadata"]["name"], body, tolerate=404)
        except Refused as refusal:
            if refusal.code != 409:
                raise

    async def list(self, kind: str, **selectors: str) -> list[Object]:
        found: list[Object] = []
        query = {**selectors, "limit": str(_PAGE)}
        while page := await self._request("GET", kind, "", query=query):
            found += page["items"]
            if not (token := page["metadata"].get("continue")):
                break
            query["continue"] = token
        return found

    async def _request(
        self,
        method: str,
        kind: str,
        name: str,
        body: Object | None = None,
        tolerate: int = 0,
        query: dict[str, str] | None = None,
    ) -> Object | None:
        group = "apis/networking.k8s.io/v1" if kind == POLICIES else "api/v1"
        path = f"/{group}/namespaces/{self.options.namespace}/{kind}/{name}".rstrip("/")
        send = functools.partial(self._send, method, path, body, query)
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                response = await asyncio.get_running_loop().run_in_executor(_THREADS, send)
            except (OSError, httpx2.TransportError) as error:
                if attempt < _ATTEMPTS and not isinstance(error, OSError | httpx2.TimeoutException):
                    await asyncio.sleep(attempt / 4)
                    continue
                raise StartError(
                    f"The Kubernetes API could not be reached: {error}. Try again, or tell an admin."
                ) from None
            if response.status_code not in (429, 500, 503, 504) or attempt == _ATTEMPTS:
                break
            asked = response.headers.get("Retry-After", "")
            await asyncio.sleep(min(int(asked), 10) if asked.isdigit() else attempt / 4)
        if response.status_code == tolerate:
            return None
        try:
            answer: Object = response.json()
        except ValueError:
            raise Refused(response.status_code, response.text[:200]) from None
        if not response.is_success:
            raise Refused(response.status_code, answer.get("message", ""))
        return answer

    def _send(
        self, method: str, path: str, body: Object | None, query: dict[str, str] | None
    ) -> httpx2.Response:
        options = self.options
        token = (options.account / "token").read_text().strip()  # the kubelet renews it
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
        }
        client = _client(options.host, options.port, options.account / "ca.crt")
        return client.request(
            method, path, content=(body and json.dumps(body)) or None, params=query, headers=headers
        )
