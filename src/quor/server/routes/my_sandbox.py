"""My Sandbox: the status, budget, processes and tools of all the caller's sandboxes."""

from datetime import datetime
from typing import Literal

from fastapi import Depends
from pydantic import BaseModel, Field

from quor.accounts import User
from quor.runtime import Runtime
from quor.sandbox import SandboxError
from quor.server.routing import Routes
from quor.server.state import AskPeers, Caller, Quor
from quor.workspaces import InstalledTool, MySandboxStatus, machine_cores, purpose_of

router = Routes(prefix="/my-sandbox", tags=["my sandbox"])

_MOST_LISTED = 100  # processes of one sandbox
_LONGEST_COMMAND = 500


class MySandbox(BaseModel):
    name: str
    status: MySandboxStatus = Field(description="A workspace that is asleep does not make it `stopped`.")
    last_access: datetime | None
    awake: int = Field(description="How many workspaces have a sandbox now.")


class Gauge(BaseModel):
    state: Literal["measured", "no sample", "unavailable", "stopped"]
    used: float | None = Field(description="Null unless it was measured.")
    total: float
    rate: float | None = Field(description="`used` divided by `total`.")


class BudgetNotice(BaseModel):
    at: datetime
    text: str


class Resources(BaseModel):
    cpu: Gauge = Field(description="In cores.")
    memory: Gauge = Field(description="In bytes.")
    cpu_enforced: bool | None = Field(description="False without cgroups; null while no sandbox is awake.")
    notice: BudgetNotice | None = Field(description="What was last done to keep within the budget.")


class DiskUse(BaseModel):
    used: int
    workspaces: int
    limit_each: int


class ProcessKey(BaseModel):
    workspace_id: str
    pid: int
    started: int = Field(description="Tells it from a later process with the same `pid`.")


class ListedProcess(ProcessKey):
    command: str = Field(description="As the process itself gives it.")
    purpose: str | None = Field(description="For one that Quor started.")
    memory: int
    cpu_seconds: float


class AwakePlace(BaseModel):
    kind: Literal["session", "directory"]
    id: str
    name: str
    cores: float | None
    terminals: int
    process_count: int
    processes: list[ListedProcess] = Field(description=f"The {_MOST_LISTED} largest.")


class TurnAtWork(BaseModel):
    id: str = Field(description="Its session's.")
    title: str


class SandboxActivity(BaseModel):
    turns: list[TurnAtWork]
    places: list[AwakePlace]


async def _require_running(quor: Quor, caller: Caller) -> None:
    (await quor.my_sandboxes.standings.of(caller.id)).require("running")


WHILE_RUNNING = [Depends(_require_running)]


async def _describe(quor: Runtime, user: User) -> MySandbox:
    standing = await quor.my_sandboxes.standings.of(user.id)
    return MySandbox(
        name=f"{user.name}\u2019s sandbox",
        status=standing.status,
        last_access=standing.last_access,
        awake=(await quor.my_sandboxes.awake_counts([user.id]))[user.id],
    )


@router.get("")
async def get_my_sandbox(quor: Quor, caller: Caller) -> MySandbox:
    return await _describe(quor, caller)


@router.post("/start")
async def start_my_sandbox(quor: Quor, caller: Caller) -> MySandbox:
    await quor.my_sandboxes.start(caller.id)
    return await _describe(quor, caller)


@router.post("/stop")
async def stop_my_sandbox(quor: Quor, caller: Caller) -> MySandbox:
    """Interrupts the caller's turns, and ends their terminals and processes. Files and shared apps stay."""
    await quor.my_sandboxes.stop(caller)
    return await _describe(quor, caller)


@router.post("/restart")
async def restart_my_sandbox(quor: Quor, caller: Caller) -> MySandbox:
    await quor.my_sandboxes.stop(caller)
    return await start_my_sandbox(quor, caller)


@router.get("/resources")
async def get_resources(quor: Quor, caller: Caller, peers: AskPeers) -> Resources:
    """The budget holds on each server, so `total` counts it once for each that has a sandbox of theirs."""
    parts = await peers.ask(await quor.my_sandboxes.other_servers(caller), Resources)
    if quor.my_sandboxes.sandboxes(caller) or not parts:
        parts.append(await _resources_here(quor, caller))
    enforced = [each.cpu_enforced for each in parts if each.cpu_enforced is not None]
    return Resources(
        cpu=_sum([each.cpu for each in parts]),
        memory=_sum([each.memory for each in parts]),
        cpu_enforced=all(enforced) if enforced else None,
        notice=max(filter(None, (each.notice for each in parts)), key=lambda each: each.at, default=None),
    )


def _sum(gauges: list[Gauge]) -> Gauge:
    total, used = sum(each.total for each in gauges), sum(each.used or 0 for each in gauges)
    if unmeasured := next((each for each in gauges if each.used is None), None):
        return unmeasured.model_copy(update={"total": total})
    return Gauge(state="measured", used=used, total=total, rate=used / total)


async def _resources_here(quor: Runtime, caller: User) -> Resources:
    mine = quor.my_sandboxes
    standing = await mine.standings.of(caller.id)
    allowance, sandboxes = mine.standings.allowance(standing), mine.sandboxes(caller)
    samples = [mine.budgets.samples[each] for each in sandboxes if each in mine.budgets.samples]

    def gauge(parts: list[float] | None, total: float) -> Gauge:
        if standing.status != "running":
            return Gauge(state="stopped", used=None, total=total, rate=None)
        if not parts:
            return Gauge(
                state="unavailable" if parts is None else "no sample", used=None, total=total, rate=None
            )
        return Gauge(state="measured", used=sum(parts), total=total, rate=sum(parts) / total)

    cores = [each.cores for each in samples if each and each.cores is not None] if all(samples) else None
    try:
        memory: list[float] | None = [each.load(exact=True).memory for each in sandboxes]
    except (SandboxError, OSError):
        memory = None
    notice = mine.budgets.interventions.get(caller.id)
    return Resources(
        cpu=gauge(cores, min(allowance.cores, machine_cores())),
        memory=gauge(memory, allowance.memory),
        cpu_enforced=all(each.can_be_slowed for each in sandboxes) if sandboxes else None,
        notice=BudgetNotice(**notice._asdict()) if notice else None,
    )


@router.get("/disk")
async def get_disk_use(quor: Quor, caller: Caller, peers: AskPeers) -> DiskUse:
    """Of every workspace, awake or not, without checkpoints. Up to 30 s old."""
    disk = await quor.my_sandboxes.disk(caller)
    others = await peers.ask(quor.my_sandboxes.other_homes(), DiskUse)
    return DiskUse(
        used=disk.used + sum(each.used for each in others),
        workspaces=disk.workspaces + sum(each.workspaces for each in others),
        limit_each=quor.settings.sandbox_disk,
    )


@router.get("/activity")
async def get_sandbox_activity(quor: Quor, caller: Caller, peers: AskPeers) -> SandboxActivity:
    """All that a stop or a restart would end."""
    turns = [TurnAtWork(**row) for row in await quor.my_sandboxes.turns(caller)]
    places = []
    for place in await quor.my_sandboxes.awake(caller):
        running = [each for each in place.sandbox.processes() if each.stoppable]
        sample = quor.my_sandboxes.budgets.samples.get(place.sandbox)
        listed = [
            ListedProcess(
                workspace_id=place.workspace_id,
                pid=each.pid,
                started=each.started,
                command=each.command[:_LONGEST_COMMAND],
                purpose=purpose_of(each),
                memory=each.memory,
                cpu_seconds=each.cpu_time,
            )
            for each in sorted(running, key=lambda each: -each.memory)[:_MOST_LISTED]
        ]
        places.append(
            AwakePlace(
                kind=place.kind,
                id=place.id,
                name=place.name,
                cores=sample.cores if sample else None,
                terminals=len({each.terminal for each in running} - {0}),
                process_count=len(running),
                processes=sorted(listed, key=lambda each: each.pid),
            )
        )
    for other in await peers.ask(await quor.my_sandboxes.other_servers(caller), SandboxActivity):
        places += other.places
    return SandboxActivity(turns=turns, places=places)


@router.post("/processes/stop", status_code=204)
async def stop_process(process: ProcessKey, quor: Quor, caller: Caller) -> None:
    """Kills it, and all that it started."""
    await quor.my_sandboxes.kill(caller, process.workspace_id, process.pid, process.started)


@router.get("/tools", dependencies=WHILE_RUNNING)
async def list_tools(quor: Quor, reload: bool = False) -> list[InstalledTool]:
    """What a new sandbox has. It is read once, and again with `reload`."""
    hidden = tuple((await quor.gateway.policy()).hidden_programs)
    return await quor.my_sandboxes.toolbox.tools(hidden, reload=reload)
