"""What an App is: data that says where it lives, how to sign in, and what can be done there."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from quor.gateway import GatewayError, Ruling
from quor.gateway.addresses import split_url
from quor.gateway.services import PLACEHOLDER

Effect = Literal["read", "write", "destructive"]
Method = Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]
AppId = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,39}$")]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


def _as_address(text: str) -> str:
    try:
        split_url(text.strip())
    except GatewayError as error:
        raise ValueError(str(error).rstrip(".")) from None
    return text.strip()


Address = Annotated[str, Field(max_length=2000), AfterValidator(_as_address)]


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Carrier(_Data):
    """How a request carries the credential."""

    kind: Literal["bearer", "basic", "header"] = "bearer"
    header: HeaderName = "Authorization"
    username: str = ""


class Host(_Data):
    url: Address
    """Requests at or beneath it are the App's. The first host is the base of relative action paths."""
    carrier: Carrier | None = None
    """If it differs here from the App's, as for git."""
    actions_only: bool = False
    """It also serves the public, so only requests that match an action are the App's."""


class OAuth(_Data):
    """The authorization code flow."""

    authorize_url: Address
    token_url: Address
    scopes: list[str] = []
    scope_parameter: str = "scope"
    scope_separator: str = " "
    parameters: dict[str, str] = {}
    """More for the authorization request."""
    resource: str = ""
    """RFC 8707's, sent in every request of the flow."""
    pkce: bool = True
    """False only for a service that offers it in place of a client secret, and not beside one."""
    client_auth: Literal["body", "basic"] = "body"
    json_body: bool = False
    token_holder: str = ""
    """The field of the token response that holds the token's own fields, if they are not at its top."""
    set_up: str = ""
    """For the admin, in Markdown: where and how to register Quor."""


class TokenSignIn(_Data):
    help: str = ""
    """For the user, in Markdown: where to get one."""
    carrier: Carrier | None = None
    """If a token is carried otherwise than OAuth's."""


class Identity(_Data):
    """A read that tests a connection."""

    action: str
    label: str = ""
    """The dotted path in its answer of a name for the account."""


class Errors(_Data):
    """For a service that can fail with status 200. Paths are dotted, into the JSON answer."""

    at: str = ""
    """Where the error is, if there is one."""
    signed_out: list[str] = []
    """Words in an error which mean that the credential no longer works. Status 401 always does."""
    rate_limited: list[str] = []
    """Likewise for status 429."""


class Argument(_Data):
    place: Literal["path", "query", "header", "body", "whole", "file"] = "body"
    """`body` is a field of it (a GraphQL variable, for one) and `whole` is all of it. An object in the
    `query` is spread. A `file` is a path in the workspace, or a list of them."""
    type: Literal["string", "integer", "number", "boolean", "array", "object"] = "string"
    required: bool = False
    description: str = ""
    default: Any = None
    shape: dict[str, Any] | None = None
    """A JSON Schema that tells the model more."""


class Action(_Data):
    name: Annotated[str, Field(pattern=r"^[\w./-]+$", max_length=128)]  # \w{1,128} takes 0.1 s to compile
    summary: str = Field(max_length=300)
    """In plain words, for the admin and for the user who is asked: "Post a message"."""
    notes: str = ""
    """For the model."""
    effect: Effect
    policy: Ruling | None = None
    """Its default, if that is not `allow` for a read and `ask` for the rest."""
    methods: list[Method] = []
    """The tool sends the first; SDKs may send the others."""
    url: str = ""
    """Absolute, or beneath the first host. `{name}` is one segment and `{name*}` several. Its query is sent
    by the tool, and plays no part in telling one action from another."""
    also_at: list[str] = []
    """Other addresses at which programs can do the same, so that one policy covers them all."""
    encoding: Literal["json", "form", "graphql", "git", "email", "upload", "file"] = "json"
    """`email` builds a message from `to`, `cc`, `bcc`, `subject`, `text`, `in_reply_to` and files, and puts
    it at `base64_field`. `upload` is multipart/related: the body's fields, then a file. `file` is a file."""
    operation: str = ""
    """Such as `mutation issueUpdate` or `query *`; for git, `git push`, `git delete` or `git read`."""
    document: str = ""
    """The GraphQL that the tool sends. With none, the arguments are `query` and `variables`."""
    base64_field: str = ""
    """The dotted path of a field that holds an email, which is shown decoded when the user is asked."""
    base64_answer: str = ""
    """A field of the answer, at any depth, that the model gets decoded. At the top, it is a file."""
    arguments: dict[str, Argument] = {}
    """A dotted name in the body makes nested objects."""
    input_schema: dict[str, Any] | None = None
    """An MCP tool's, in place of `arguments`."""
    offered: bool = True
    """False for one that only programs in the sandbox can use, such as git's."""

    @property
    def default_policy(self) -> Ruling:
        return self.policy or ("allow" if self.effect == "read" else "ask")


class McpServer(_Data):
    url: Address | None = None
    command: str = ""
    """A shell command that speaks MCP on stdin and stdout. It runs in the session's sandbox."""


class Definition(_Data):
    id: AppId
    title: str = Field(min_length=1, max_length=100)
    description: str = Field(default="", max_length=500)
    guide: str = Field(default="", max_length=10_000)
    """For the model: paging, limits, query syntax, and how to use the SDK in the sandbox."""
    hosts: list[Host] = []
    mcp: McpServer | None = None
    carrier: Carrier = Carrier()
    oauth: OAuth | None = None
    token: TokenSignIn | None = None
    """With neither this nor `oauth`, everyone is connected, by the admin's own secret if there is one."""
    credential_fields: list[str] = []
    """Fields of a query or a body in which it would take a credential. A request with one is refused."""
    headers: dict[HeaderName, str] = {}
    """For the tool's requests."""
    identity: Identity | None = None
    errors: Errors = Errors()
    actions: list[Action] = Field(default=[], max_length=3000)

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        if len({action.name for action in self.actions}) < len(self.actions):
            raise ValueError("two actions have the same name")
        if (self.oauth or self.token) and not self.takes_secrets:
            raise ValueError("a credential is sent only to an https:// address")
        if any({"?", "#"} & set(host.url) for host in self.hosts):
            raise ValueError("a base URL holds no `?` or `#`; a key goes in the secret")
        for action in self.actions if not self.mcp else ():
            at_home = self.hosts and all(url.startswith(self._origins) for url in self.urls_of(action))
            if not (action.methods and at_home):
                raise ValueError(f"{action.name} needs a method, and an address on one of the App's hosts")
            in_path = {name for name, each in action.arguments.items() if each.place == "path"}
            if action.offered and in_path != {name for name, _ in PLACEHOLDER.findall(action.url)}:
                raise ValueError(f"the path arguments of {action.name} do not match its address")
        return self

    @property
    def places(self) -> list[Host]:
        return [Host(url=self.mcp.url)] if self.mcp and self.mcp.url else self.hosts

    @property
    def takes_secrets(self) -> bool:
        return bool(self.places) and all(host.url.startswith("https://") for host in self.places)

    @property
    def personal(self) -> bool:
        """Each user connects their own account."""
        return bool(self.oauth or self.token)

    @property
    def _origins(self) -> tuple[str, ...]:
        return tuple("/".join(host.url.split("/")[:3]) + "/" for host in self.hosts)

    def url_of(self, action: Action) -> str:
        return self.urls_of(action)[0]

    def urls_of(self, action: Action) -> list[str]:
        given = action.url, *action.also_at
        return [url if "://" in url[:8] else self.hosts[0].url.rstrip("/") + url for url in given]

    def action(self, name: str) -> Action | None:
        return next((action for action in self.actions if action.name == name), None)
