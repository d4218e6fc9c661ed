"""Before a turn ends, opens what it made as a reader would, and sends the findings back for repair."""

from contextlib import suppress

from quor.agent import Agent, BudgetExceeded
from quor.deliverables import Artifact, Finding, Report, artifacts_in, can_check, check_app, check_file
from quor.events import ArtifactCheck, ArtifactsChecked
from quor.previews import AppServers
from quor.sandbox import Sandbox, SandboxError
from quor.usage import OverBudget

_MOST_CHECKED = 30  # in one round; each takes from a moment to several seconds
_START_SECONDS = 70


class Review:
    def __init__(self, servers: AppServers, repairs: int) -> None:
        self._servers = servers
        self._repairs = repairs

    async def pass_over(self, agent: Agent) -> None:
        """As a turn begins in a shared space. Checking an app runs it, and one that somebody else left
        must not run with this sender's credentials merely because they sent a message."""
        with suppress(SandboxError):
            why = "It was changed outside this turn, perhaps by somebody else, so it was not started."
            checks = [
                ArtifactCheck(path=each.path, digest=each.digest, findings=[], skipped=why)
                for each in await artifacts_in(await agent.workspace.sandbox())
                if each.kind == "app" and agent.history.checked.get(each.path) != each.digest
            ]
            if checks:
                await agent.record(ArtifactsChecked(checks=checks, repair=False))

    async def wants_repair(self, agent: Agent) -> bool:
        """An artifact is opened once for each version, so one that the model leaves alone ends the matter."""
        sandbox, history = await agent.workspace.sandbox(), agent.history
        try:
            artifacts = await artifacts_in(sandbox)
        except SandboxError:
            return False  # they show as unchecked
        changed = [
            each for each in artifacts if is_checked(each) and history.checked.get(each.path) != each.digest
        ]
        changed.sort(key=lambda each: each.path.lower().endswith((".png", ".jpg", ".jpeg", ".svg")))
        checks = []
        for artifact in changed[:_MOST_CHECKED]:
            agent.show_status(f"Checking {artifact.path}")
            report = await self._check(agent, artifact)
            checks.append(ArtifactCheck(path=artifact.path, digest=artifact.digest, **report.model_dump()))
        if not checks:
            return False
        if apps := {each.path for each in changed if each.kind == "app"}:
            with suppress(SandboxError):  # one that writes a database as it starts is still what was checked
                after = {each.path: each.digest for each in await artifacts_in(sandbox) if each.path in apps}
                checks = [e.model_copy(update={"digest": after.get(e.path, e.digest)}) for e in checks]
        repair = any(check.findings for check in checks) and history.repairs < self._repairs
        try:
            await agent.check_budgets()
        except (BudgetExceeded, OverBudget):
            repair = False
        await agent.record(ArtifactsChecked(checks=checks, repair=repair))
        return repair

    async def _check(self, agent: Agent, artifact: Artifact) -> Report:
        sandbox = await agent.workspace.sandbox()
        try:
            if artifact.kind == "file":
                return await check_file(sandbox, f"./{artifact.path}")
            return await self._open_app(
                sandbox, artifact, (await agent.access.gateway.policy()).preview_hosts
            )
        except SandboxError as error:
            return Report(findings=[], skipped=f"The check did not finish. {error}"[:600])

    async def _open_app(self, sandbox: Sandbox, app: Artifact, hosts: list[str]) -> Report:
        """From a fresh start, which is what its next viewer will get."""
        state = await (await self._servers.restart(sandbox, app.path)).settled(_START_SECONDS)
        if state.status == "ready":
            return await check_app(sandbox, f"http://localhost:{state.port}/", hosts)
        first, _, output = state.problem.partition("\n")
        return Report(
            findings=[Finding(place="", problem=f"It does not start: {first[:150]} {output[-220:]}")]
        )


def is_checked(artifact: Artifact) -> bool:
    return artifact.kind == "app" or (artifact.kind == "file" and can_check(artifact.path))
