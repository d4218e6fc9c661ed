"""What each search service is sent, and how its answer reads. No I/O."""

import html
import json
import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlencode

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from quor.agent.tool import ToolError
from quor.gateway import Fetched

MOST_HITS = 10
_NAMES = {"searxng": "SearXNG", "brave": "Brave", "tavily": "Tavily"}
_ORIGINS = {"brave": "https://api.search.brave.com", "tavily": "https://api.tavily.com"}
_OUT_OF_CREDIT = (402, 432, 433)  # the last two are Tavily's own


class Hit(BaseModel):
    url: str | None = None
    title: str | None = None
    summary: str | None = Field(default=None, validation_alias=AliasChoices("content", "description"))
    date: str | None = Field(
        default=None, validation_alias=AliasChoices("publishedDate", "published_date", "page_age")
    )


class _Results(BaseModel):
    results: list[Hit]
    unresponsive_engines: list[list[str]] = []


class _BraveResults(BaseModel):
    type: Literal["search"]
    results: list[Hit] = Field(default=[], validation_alias=AliasPath("web", "results"))


class _Complaint(BaseModel):
    code: str = Field(default="", validation_alias=AliasPath("error", "code"))
    text: str = Field(
        default="",
        validation_alias=AliasChoices(AliasPath("error", "detail"), AliasPath("detail", "error")),
    )


@dataclass(frozen=True)
class SearchRequest:
    url: str
    headers: dict[str, str]
    body: bytes | None = None
    secret: tuple[str, str] | None = field(default=None, repr=False)


@dataclass(frozen=True)
class SearchService:
    provider: Literal["searxng", "brave", "tavily"]
    url: str | None = None
    key: str = field(default="", repr=False)

    @property
    def name(self) -> str:
        return _NAMES[self.provider]

    def request(self, query: str) -> SearchRequest:
        origin, headers = (self.url or _ORIGINS[self.provider]).rstrip("/"), {"Accept": "application/json"}
        match self.provider:
            case "searxng":
                fields = urlencode({"q": query, "format": "json"})
                return SearchRequest(f"{origin.removesuffix('/search')}/search?{fields}", headers)
            case "brave":
                fields = urlencode({"q": query, "count": MOST_HITS, "text_decorations": "false"})
                secret = ("X-Subscription-Token", self.key)
                return SearchRequest(f"{origin}/res/v1/web/search?{fields}", headers, secret=secret)
            case "tavily":
                body = json.dumps({"query": query, "max_results": MOST_HITS}, ensure_ascii=False).encode()
                headers["Content-Type"] = "application/json"
                return SearchRequest(
                    f"{origin}/search", headers, body, ("Authorization", f"Bearer {self.key}")
                )

    def hits(self, answer: Fetched) -> list[Hit]:
        if answer.status != 200:
            raise ToolError(self._explain(answer))
        try:
            found = (_BraveResults if self.provider == "brave" else _Results).model_validate_json(answer.body)
        except ValidationError:
            raise ToolError(
                f"That was not {self.name}'s answer. An admin can check QUOR_SEARCH_URL."
            ) from None
        if isinstance(found, _Results) and found.unresponsive_engines and not found.results:
            failures = "; ".join(": ".join(engine) for engine in found.unresponsive_engines)[:300]
            raise ToolError(f"Nothing was found, but some of SearXNG's engines failed ({failures}).")
        hits = [hit for hit in found.results if hit.url][:MOST_HITS]
        if self.provider == "brave":  # its text is escaped for a web page
            for hit in hits:
                hit.title, hit.summary = html.unescape(hit.title or ""), html.unescape(hit.summary or "")
        return hits

    def _explain(self, answer: Fetched) -> str:
        try:
            complaint = _Complaint.model_validate_json(answer.body)
        except ValidationError:
            complaint = _Complaint()
        status = answer.status
        if self.provider == "searxng" and status == 403:
            advice = "An admin has to add json to search.formats in its settings.yml."
        elif self.provider == "searxng" and status == 429:
            advice = "Its limiter turns programs away. An admin can put Quor's address in its pass_ip list."
        elif self.key and (status in (401, 403) or complaint.code == "SUBSCRIPTION_TOKEN_INVALID"):
            advice = "It refused the key. An admin can check QUOR_SEARCH_KEY."
        elif status in _OUT_OF_CREDIT or (status == 429 and seconds_to_wait(answer) > 3600):
            advice = "The plan's searches are used up. Go on without searching, and tell the user."
        elif status == 429:
            advice = f"It is limiting searches. Try again in {seconds_to_wait(answer)} s."
        elif status in (400, 422):
            advice = "Try a shorter, simpler query."
        else:
            advice = "Try again later." if status >= 500 else "An admin can check QUOR_SEARCH_URL."
        said = f" ({complaint.text[:300]})" if complaint.text else ""
        return f"{self.name} answered {status}{said}. {advice}"


def seconds_to_wait(answer: Fetched) -> int:
    """After a 429. Brave lists what is left of each window and when it ends; Tavily sends Retry-After."""

    def numbers(name: str) -> list[int]:
        text = answer.headers.get(name, "")
        return list(map(int, text.split(","))) if re.fullmatch(r"\d{1,9}(, *\d{1,9})*", text, re.A) else []

    windows = zip(*(numbers(f"x-ratelimit-{part}") for part in ("limit", "remaining", "reset")), strict=False)
    spent = [reset for limit, left, reset in windows if limit and not left]  # a limit of 0 is no limit
    return max([1, *spent, *numbers("retry-after")])
