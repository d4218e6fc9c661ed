"""A website: the pages beneath one address, found by its links and its sitemap, one request at a time."""

import asyncio
import base64
import hashlib
import itertools
import json
import mimetypes
import zlib
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import httpx2
from pydantic import BaseModel, Field, field_validator

from quor.errors import QuorError
from quor.gateway import Fetched, GatewayError, http_client
from quor.gateway.addresses import DEFAULT_PORTS, split_url
from quor.knowledge.connectors.means import Means, trouble
from quor.knowledge.connectors.robots import Robots
from quor.knowledge.extraction import FORMATS, Unreadable
from quor.knowledge.items import Item, Listing
from quor.workspaces import at_most

_ADDRESSES = "addresses"  # in the memory, whose other keys are pages' addresses
_SECONDS = 60
_MOST_SITEMAPS = 20
_MOST_ROBOTS = 512_000
_REDIRECTS = (301, 302, 303, 307, 308)
_AGENT = {"User-Agent": "Mozilla/5.0 (compatible; Quor)"}
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "text/plain": ".txt",
    "text/csv": ".csv",
    "application/pdf": ".pdf",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
}


class Options(BaseModel):
    url: str = Field(max_length=2000, title="Address", description="It is read with the pages beneath it.")
    max_pages: int = Field(default=500, ge=1, le=10_000, title="Most pages")

    @field_validator("url")
    @classmethod
    def _check(cls, text: str) -> str:
        if not (url := _canonical(text.strip())):
            raise ValueError("it must begin with http:// or https://, and hold no user name")
        return url


class _Page(BaseModel):
    """What is remembered, so that an unchanged page need not be sent again."""

    conditions: dict[str, str] = {}
    version: str = ""
    suffix: str = ""
    """Empty for a redirect, and for what is not a document."""
    links: list[str] = []


class _Addresses:
    """Each is kept once, in the order in which it was found. Most pages of a site link to the same ones, so
    a page's links are remembered as steps between their numbers, which compress to almost nothing."""

    def __init__(self, urls: Iterable[str]) -> None:
        self.urls = list(dict.fromkeys(urls))
        self._numbers = {url: number for number, url in enumerate(self.urls)}

    def pack(self, links: Iterable[str]) -> str:
        """Those that are new are added."""
        numbers = [0]
        for link in links:
            numbers.append(self._numbers.setdefault(link, len(self.urls)))
            if numbers[-1] == len(self.urls):
                self.urls.append(link)
        steps = [after - before for before, after in itertools.pairwise(numbers)]
        return base64.b64encode(zlib.compress(json.dumps(steps).encode())).decode()

    def unpack(self, links: str | list[str]) -> list[str]:
        if isinstance(links, list):  # as an earlier release remembered them
            return links
        steps = json.loads(zlib.decompress(base64.b64decode(links)))
        return [self.urls[number] for number in itertools.accumulate(steps)]


async def items(means: Means, options: Options) -> Listing:
    async with http_client(means.access, most=means.most_bytes + (1 << 20)) as client:
        crawl = _Crawl(means, client, options.url)
        robots = await crawl.robots()
        if not robots.allows(options.url.removeprefix(crawl.origin)):
            raise QuorError(
                f"The site's robots.txt forbids reading {options.url}. Ask its owner to allow Quor."
            )
        before, read = means.memory.copy(), 0
        known = _Addresses(before.get(_ADDRESSES, ()))
        found = _Addresses([options.url, *await crawl.mapped(robots)])
        means.memory.clear()
        means.memory[_ADDRESSES] = found.urls
        for url in found.urls:  # which grows
            if not robots.allows(url.removeprefix(crawl.origin)):
                continue
            if read == options.max_pages or len(means.memory) > 3 * options.max_pages:
                reason = f"The limit of {options.max_pages:,} pages was reached, and the rest were left out."
                yield trouble("", options.url, reason)
                return
            old, path = before.get(url, {}), unquote(url.partition("://")[2])
            page = _Page(**old | {"links": known.unpack(old.get("links", []))})
            try:
                page, body = await crawl.visit(url, page)
            except QuorError as error:
                if url == options.url:
                    raise
                read += 1
                yield trouble(url, path, str(error), url)
            else:
                if page.suffix:
                    read += 1
                    yield crawl.item(url, path, page, body)
            means.memory[url] = page.model_dump() | {"links": found.pack(page.links)}
        if not read:  # such as a redirect to a login: no reason to delete what was read before
            raise QuorError(f"Nothing at {options.url} could be read as a page. Check the address.")


class _Crawl:
    def __init__(self, means: Means, client: httpx2.AsyncClient, start: str) -> None:
        self._means = means
        self._client = client
        self._start = start
        parts = urlsplit(start)
        self.origin = f"{parts.scheme}://{parts.netloc}"
        folder, _, last = parts.path.rpartition("/")
        is_page = PurePosixPath(last).suffix.lower() in (*_SUFFIXES.values(), ".htm", ".php", ".aspx")
        self._prefix = f"{self.origin}{folder if is_page else parts.path.rstrip('/')}/"

    async def robots(self) -> Robots:
        answer = await self._get_following(f"{self.origin}/robots.txt")
        return Robots(answer.body[:_MOST_ROBOTS].decode(errors="replace"))

    async def mapped(self, robots: Robots) -> list[str]:
        sitemaps, links = robots.sitemaps or [f"{self.origin}/sitemap.xml"], []
        for _ in range(_MOST_SITEMAPS):
            url = _canonical(sitemaps.pop(0)) if sitemaps else ""
            if url.startswith(f"{self.origin}/") and (body := (await self._get_following(url)).body):
                with suppress(Unreadable):  # many sites answer any address with a page
                    listed = await self._means.extractor.read("sitemap", body)
                    sitemaps += listed.sitemaps
                    links += self._within(listed.links)
        return links

    async def visit(self, url: str, old: _Page) -> tuple[_Page, bytes | None]:
        """With no body if it has not changed."""
        answer = await self._get(url, old.conditions, documents_only=True)
        if answer.status == 304:
            return old, None
        if answer.status in _REDIRECTS:
            links = self._within([target := _target(answer)])
            if url == self._start and not links:
                raise QuorError(f"{url} redirects to {target[:300]}. If that is the site, add it instead.")
            return _Page(links=links), None
        if answer.status != 200 and url == self._start:
            raise QuorError(f"{url} answered {answer.status}. Check the address.")
        if answer.status == 403 and old.suffix:  # often a guard against crawlers: no reason to forget it
            raise QuorError(f"{url} answered 403. The next sync tries again.")
        if answer.status != 200 or not (suffix := _suffix(url, answer.headers)):
            return _Page(), None
        names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
        conditions = {ask: told for name, ask in names.items() if (told := answer.headers.get(name))}
        page = _Page(version=hashlib.sha256(answer.body).hexdigest(), suffix=suffix, links=old.links)
        page.conditions = {name: value for name, value in conditions.items() if value.isascii()}
        if page.version != old.version and FORMATS[suffix] == "html":
            page.links = self._within((await self._means.extractor.read("links", answer.body, url)).links)
        return page, answer.body

    def item(self, url: str, path: str, page: _Page, body: bytes | None) -> Item:
        async def content() -> AsyncIterator[bytes]:
            if body is not None:
                yield body
            elif (answer := await self._get(url, {})).status == 200:
                yield answer.body
            else:
                raise QuorError(f"It answered {answer.status}.")

        return Item(key=url, path=path, suffix=page.suffix, version=page.version, content=content, url=url)

    def _within(self, links: Iterable[str]) -> list[str]:
        def is_wanted(url: str) -> bool:
            media = (mimetypes.guess_type(url)[0] or "").startswith(("image/", "audio/", "video/", "font/"))
            return not media and f"{url.partition('?')[0]}/".startswith(self._prefix)

        return [*filter(is_wanted, dict.fromkeys(map(_canonical, links)))]

    async def _get_following(self, url: str) -> Fetched:
        for _ in range(5):
            answer = await self._get(url, {})
            if answer.status not in _REDIRECTS or not (url := _target(answer)):
                break
        return answer

    async def _get(self, url: str, conditions: Mapping[str, str], *, documents_only: bool = False) -> Fetched:
        """Raises for what may pass, so that it is not taken for a deletion. Only a 200 has a body."""
        body, too_large = b"", f"{url} is larger than the limit for one file."
        try:
            async with (
                asyncio.timeout(_SECONDS),
                self._client.stream("GET", url, headers={**_AGENT, **conditions}) as response,
            ):
                if response.status_code >= 500 or response.status_code in (408, 429):
                    raise QuorError(f"{url} answered {response.status_code}. The next sync tries again.")
                if response.status_code == 200 and (not documents_only or _suffix(url, response.headers)):
                    chunks = at_most(response.aiter_raw(), self._means.most_bytes, too_large)
                    body = b"".join([chunk async for chunk in chunks])
        except TimeoutError:
            raise QuorError(f"{url} did not finish its answer in {_SECONDS} s.") from None
        except (httpx2.InvalidURL, httpx2.HTTPError):
            raise QuorError(f"{url} is not a valid address, or redirects to one that is not.") from None
        return Fetched(url, response.status_code, dict(response.headers), body)


def _canonical(url: str) -> str:
    """One spelling for each page; empty for what is not the address of one."""
    try:
        scheme, destination, target = split_url(url)
    except GatewayError:
        return ""
    host = f"[{destination.host}]" if ":" in destination.host else destination.host
    port = "" if destination.port == DEFAULT_PORTS[scheme] else f":{destination.port}"
    return f"{scheme}://{host}{port}{target}"


def _target(redirect: Fetched) -> str:
    with suppress(ValueError):
        return _canonical(urldefrag(urljoin(redirect.url, redirect.headers.get("location", ""))).url)
    return ""


def _suffix(url: str, headers: Mapping[str, str]) -> str:
    kind = headers.get("content-type", "").partition(";")[0].strip().lower()
    named = PurePosixPath(urlsplit(url).path).suffix.lower()
    if kind in ("", "application/octet-stream", "text/plain") and named in _SUFFIXES.values():
        return named
    return _SUFFIXES.get(kind, "")
