"""A stand-in for GitHub: part of its REST and GraphQL APIs, over real repositories that git itself serves.

github = GitHub(tmp_path).serve(web)
shop = github.add("acme/shop", {"README.md": "Hello"})
shop.branches(), shop.git("show", "main:README.md"), shop.issues
"""

import base64
import os
import subprocess
import time
from urllib.parse import urlencode

from graphql import build_schema, graphql_sync

from tests.fakes.api import Api, Failure, as_json, route
from tests.fakes.web import Reply

_ME = {"login": "ada", "id": 7, "name": "Ada Lane"}
_REPO = "/repos/(?P<name>[^/]+/[^/]+)"
_GIT = r"/(?P<name>[^/]+/[^/]+?)(?:\.git)?/(?P<rest>info/refs|git-upload-pack|git-receive-pack)"
_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
_SCHEMA = build_schema("""
    type Query { viewer: User! }
    type Mutation {
        markPullRequestReadyForReview(input: MarkPullRequestReadyForReviewInput!): ReadyPayload
    }
    input MarkPullRequestReadyForReviewInput { pullRequestId: ID! }
    type ReadyPayload { pullRequest: PullRequest }
    type PullRequest { isDraft: Boolean! }
    type User { login: String! name: String }
""")


class Repository:
    def __init__(self, name, path, files, private):
        self.name, self.path, self.private = name, path, private
        self.issues = []
        """With the pull requests, since they share their numbers."""
        path.mkdir(parents=True)
        self.git("init", "--bare", "--initial-branch=main", "--template=")
        commit = "commit refs/heads/main\ncommitter Ada <ada@company.test> 0 +0000\ndata 5\nStart\n"
        for file, text in files.items():
            commit += f"M 644 inline {file}\ndata {len(text.encode())}\n{text}\n"
        self.git("fast-import", "--quiet", input=commit)

    def git(self, *arguments, input=None):
        """What it printed, or None if it failed."""
        command = ["git", "--git-dir", self.path, *arguments]
        done = subprocess.run(command, input=input, env=_ENV, capture_output=True, text=True)
        return None if done.returncode else done.stdout

    def branches(self):
        listed = self.git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads")
        return dict(line.split() for line in listed.splitlines())

    def add_issue(self, title, kind="issues", **fields):
        number = len(self.issues) + 1
        issue = {"number": number, "node_id": f"{self.name}#{number}", "title": title, "state": "open"}
        issue |= {"html_url": f"https://github.com/{self.name}/{kind}/{number}", "user": _ME, "body": None}
        self.issues.append(issue := {**issue, "labels": [], "_comments": [], "_reviews": []})
        return _changed(issue, fields)


class GitHub(Api):
    hosts = ("api.github.com", "github.com")
    token = "github_pat_of_the_stand_in"
    token_life = 28_800

    def __init__(self, folder):
        super().__init__()
        self.repositories = {}
        self._folder = folder / "github"

    def add(self, name, files, *, private=True):
        self.repositories[name] = Repository(name, self._folder / name, files, private)
        return self.repositories[name]

    def admit(self, request):
        if request.credential("bearer", "token") not in self.tokens:
            given = "authorization" in request.headers
            raise _failure(401, "Bad credentials" if given else "Requires authentication")

    def rate_limit(self):
        headers = {
            "X-RateLimit-Limit": 5000,
            "X-RateLimit-Remaining": 0,
            "X-RateLimit-Reset": int(time.time()),
        }
        said = {"message": "API rate limit exceeded for user ID 7."}
        if self.requests[-1].path == "/graphql":
            return as_json({"errors": [{"type": "RATE_LIMITED", **said}]}, 200, headers)
        return as_json({**said, "status": "403"}, 403, headers)

    def no_route(self):
        return _failure(404, "Not Found").args[0]

    @route("GET", "/login/oauth/authorize", public=True)
    def authorize(self, request):
        return self.consent(request)

    @route("POST", "/login/oauth/access_token", public=True)
    def exchange(self, request):
        said = self.grant(request.form) or {"error": "bad_verification_code"}  # with status 200
        return said if request.headers.get("accept") == "application/json" else Reply(urlencode(said))

    @route("GET", _GIT, public=True)
    @route("POST", _GIT, public=True)
    def git(self, request, name, rest):
        repository, pair = self.repositories.get(name), request.credential("basic")
        public = repository and not repository.private and "receive-pack" not in request.url
        if (pair or not public) and (pair or "").partition(":")[2] not in self.tokens:
            return Reply("Invalid username or token.", 401, {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if not repository:
            return Reply("Repository not found.", 404)
        variables = {"GIT_PROJECT_ROOT": str(self._folder), "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "ada"}
        variables |= {"REQUEST_METHOD": request.method, "PATH_INFO": f"/{name}/{rest}"}
        variables |= {"QUERY_STRING": request.query_string}
        for header in ("CONTENT_TYPE", "HTTP_CONTENT_ENCODING", "HTTP_GIT_PROTOCOL"):
            variables[header] = request.headers.get(
                header.removeprefix("HTTP_").lower().replace("_", "-"), ""
            )
        command = ["git", "http-backend"]
        done = subprocess.run(command, input=request.body, env=_ENV | variables, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(body, int(headers.pop("Status", "200")[:3]), headers)

    @route("POST", "/graphql")
    def graphql(self, request):
        def ready(_, input):
            name, number = input["pullRequestId"].split("#")
            self._pull(name, number)["draft"] = False
            return {"pullRequest": {"isDraft": False}}

        root, asked = {"viewer": _ME, "markPullRequestReadyForReview": ready}, request.json
        return graphql_sync(_SCHEMA, asked["query"], root, variable_values=asked.get("variables")).formatted

    @route("GET", "/user")
    def me(self, request):
        return _ME

    @route("GET", "/user/repos")
    def list_repositories(self, request):
        return _page(request, [self.get_repository(request, name) for name in self.repositories])

    @route("GET", _REPO)
    def get_repository(self, request, name):
        return {"full_name": name, "private": self._repository(name).private, "default_branch": "main"}

    @route("GET", _REPO + "/branches")
    def list_branches(self, request, name):
        branches = self._repository(name).branches().items()
        return _page(request, [{"name": branch, "commit": {"sha": sha}} for branch, sha in branches])

    @route("GET", _REPO + "/contents/?{path*}")
    def contents(self, request, name, path):
        repository, where = self._repository(name), f"{request.query.get('ref', 'main')}:{path}"
        if (text := repository.git("cat-file", "blob", where)) is not None:
            if ".raw" in request.headers.get("accept", ""):
                return Reply(text, headers={"Content-Type": "application/vnd.github.raw+json"})
            content = base64.encodebytes(text.encode()).decode()
            return {"type": "file", "path": path, "encoding": "base64", "content": content}
        lines = _found(repository.git("ls-tree", where)).splitlines()
        return [
            {"name": line.split("\t")[1], "type": "dir" if " tree " in line else "file"} for line in lines
        ]

    @route("GET", "/search/code")
    def search_code(self, request):
        words, _ = _terms(request)
        found = [
            {"path": line.removeprefix("main:"), "repository": {"full_name": name}}
            for name, repository in self.repositories.items()
            for line in (repository.git("grep", "-liF", "-e", " ".join(words), "main") or "").splitlines()
        ]
        return _page(request, found, search=True)

    @route("GET", "/search/issues")
    def search_issues(self, request):
        words, qualifiers = _terms(request)
        if not qualifiers & {"is:issue", "is:pr"}:
            raise _failure(422, "Query must include 'is:issue' or 'is:pull-request'")
        found = [
            _shown(issue)
            for name, repository in self.repositories.items()
            for issue in repository.issues
            if qualifiers
            <= {f"repo:{name}", f"is:{issue['state']}", "is:pr" if "head" in issue else "is:issue"}
            and all(word in f"{issue['title']} {issue['body']}".lower() for word in words)
        ]
        return _page(request, found, search=True)

    @route("GET", _REPO + "/issues")
    def list_issues(self, request, name):
        state, issues = request.query.get("state", "open"), reversed(self._repository(name).issues)
        return _page(request, [_shown(each) for each in issues if state in ("all", each["state"])])

    @route("POST", _REPO + "/issues")
    def create_issue(self, request, name):
        return as_json(self._repository(name).add_issue(**_with(request, "title")), 201)

    @route("GET", _REPO + "/issues/{number}")
    def get_issue(self, request, name, number):
        return _shown(self._issue(name, number))

    @route("PATCH", _REPO + "/(?:issues|pulls)/{number}")
    def update(self, request, name, number):
        return _changed(self._issue(name, number), request.json)

    @route("GET", _REPO + "/issues/{number}/comments")
    def list_comments(self, request, name, number):
        return _page(request, self._issue(name, number)["_comments"])

    @route("POST", _REPO + "/issues/{number}/comments")
    def comment(self, request, name, number):
        self._issue(name, number)["_comments"].append(comment := {**_with(request, "body"), "user": _ME})
        return as_json(comment, 201)

    @route("POST", _REPO + "/pulls")
    def create_pull(self, request, name):
        repository, asked = self._repository(name), _with(request, "title", "head", "base")
        branches = repository.branches()
        for end in ("head", "base"):
            if asked[end] not in branches:
                raise _invalid(field=end, code="invalid")
            asked[end] = {"ref": asked[end], "sha": branches[asked[end]]}
        if not repository.git("rev-list", f"{asked['base']['sha']}..{asked['head']['sha']}"):
            raise _invalid(code="custom", message="No commits between the two branches")
        return as_json(repository.add_issue(kind="pull", merged=False, **asked), 201)

    @route("GET", _REPO + "/pulls/{number}")
    def get_pull(self, request, name, number):
        pull = self._pull(name, number)
        if request.headers.get("accept", "").endswith(".diff"):
            return Reply(self._repository(name).git("diff", f"{pull['base']['sha']}...{pull['head']['sha']}"))
        return _shown(pull)

    @route("POST", _REPO + "/pulls/{number}/reviews")
    def review(self, request, name, number):
        if request.json.get("event") in ("APPROVE", "REQUEST_CHANGES"):
            raise _invalid(code="custom", message="An author cannot give a verdict on their own pull request")
        self._pull(name, number)["_reviews"].append(review := {"state": "COMMENTED", **request.json})
        return review

    @route("PUT", _REPO + "/pulls/{number}/merge")
    def merge(self, request, name, number):
        """Only by moving the base forward."""
        pull, repository = self._pull(name, number), self._repository(name)
        base, head = f"refs/heads/{pull['base']['ref']}", pull["head"]["sha"]
        if request.json.get("sha", head) != head:
            raise _failure(409, "The head branch was modified")
        if pull["state"] != "open" or repository.git("merge-base", "--is-ancestor", base, head) is None:
            raise _failure(405, "Pull Request is not mergeable")
        repository.git("update-ref", base, head)
        pull |= {"state": "closed", "merged": True}
        return {"sha": head, "merged": True, "message": "Merged"}

    @route("DELETE", _REPO + "/git/refs/{ref*}")
    def delete_ref(self, request, name, ref):
        if ref.removeprefix("heads/") not in self._repository(name).branches():
            raise _failure(422, "Reference does not exist")
        self._repository(name).git("update-ref", "-d", f"refs/{ref}")
        return Reply(status=204)

    @route("GET", "/(?P<name>[^/]+/[^/]+)", public=True)
    def home_page(self, request, name):
        _found(None if self._repository(name).private or request.host != "github.com" else name)
        return Reply(f"<h1>{name}</h1>", headers={"Content-Type": "text/html"})

    def _repository(self, name):
        return _found(self.repositories.get(name))

    def _issue(self, name, number):
        return _found(
            next((each for each in self._repository(name).issues if str(each["number"]) == number), None)
        )

    def _pull(self, name, number):
        return _found(issue if "head" in (issue := self._issue(name, number)) else None)


def _failure(status, message, **more):
    said = {"message": message, **more, "documentation_url": "https://docs.github.com/rest"}
    return Failure(as_json({**said, "status": str(status)}, status))


def _invalid(**error):
    return _failure(422, "Validation Failed", errors=[error])


def _found(thing):
    if thing is None:
        raise _failure(404, "Not Found")
    return thing


def _with(request, *needed):
    if missing := [name for name in needed if name not in request.json]:
        raise _invalid(field=missing[0], code="missing_field")
    return request.json


def _terms(request):
    terms = request.query["q"].lower().split()
    return [each for each in terms if ":" not in each], {each for each in terms if ":" in each}


def _changed(issue, fields):
    labels = {"labels": [{"name": name} for name in fields["labels"]]} if "labels" in fields else {}
    issue |= fields | labels
    return _shown(issue)


def _shown(issue):
    return {name: value for name, value in issue.items() if not name.startswith("_")}


def _page(request, everything, search=False):
    size, number = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
    items, headers = everything[(number - 1) * size : number * size], {}
    if number * size < len(everything):
        query = urlencode({**request.query, "page": number + 1})
        headers["Link"] = f'<https://{request.host}{request.path}?{query}>; rel="next"'
    counted = {"total_count": len(everything), "incomplete_results": False, "items": items}
    return as_json(counted if search else items, headers=headers)
