"""Steps that the tests of Slack and Google share."""

import json
import re
import sysconfig
from urllib.parse import parse_qsl, urlsplit

from quor.apps.encoding import decoded
from quor.apps.registry import catalogue
from quor.gateway.policy import SharedFolder
from tests.apps.accounts import allow_all, connect, recognised
from tests.fakes.model import call
from tests.fakes.web import Visit


async def sign_in(job, stand_in, *app_ids):
    """By OAuth, so that the token has only the scopes that the App asks for. Returns the user."""
    user = await connect(job, **dict.fromkeys(app_ids))
    apps = job.runtime.apps
    for app_id in app_ids:
        url = await apps.connections.begin(
            user.id, await apps.registry.get(app_id), "https://quor.test/cb", "/"
        )
        back = stand_in(Visit("GET", url, {}, b"")).headers["Location"]
        await apps.connect_by_code(user.id, **dict(parse_qsl(urlsplit(back).query)))
    return user


class Actions:
    """Runs an App's actions, and sees that the gateway knows each as itself. A file holds its own path."""

    async def open(self, job, stand_in, app_id):
        user = await sign_in(job, stand_in, app_id)
        self._apps, self._stand_in = job.runtime.apps, stand_in
        await allow_all(job, app_id)
        self._app, self._access = await self._apps.registry.get(app_id), self._apps.access_for(user.id)
        self.account = (await self._apps.connections.of(user.id))[app_id].account
        self.unused = {action.name for action in self._app.definition.actions if action.offered}
        return self

    async def __call__(self, name, /, **arguments):
        async def read_file(path):
            return path.encode()

        action = self._app.definition.action(name)
        allowed = await self._apps.prepare(self._access, self._app, action, arguments, read_file=read_file)
        body = decoded(action, (await allowed.send()).body)
        assert recognised(self._app.id, self._stand_in.requests[-1]) == [name]
        self.unused.discard(name)
        return json.loads(body) if body.startswith(b"{") else body


async def sdk_program(job, app_ids, more):
    """A step that runs these Apps' guides' examples in the sandbox, and then `more`."""
    folders = [SharedFolder(name="sdks", path=sysconfig.get_path("purelib"))]
    await job.gateway.set_policy((await job.gateway.policy()).model_copy(update={"folders": folders}), None)
    examples = [re.search(r"```python\n(.*?)```", catalogue()[each].guide, re.DOTALL)[1] for each in app_ids]
    program = "\n".join(["import sys; sys.path.append('/mnt/sdks')", *examples, more])
    return call("bash", command=f"python - <<'END'\n{program}\nEND")
