"""The order of the checks."""

import asyncio
from collections.abc import AsyncIterator

from quor.doctor import backend, database, deployment, isolation, limits, network, previews, programs, store
from quor.doctor.finding import Finding
from quor.sandbox import Sandbox, SandboxError


async def examine() -> AsyncIterator[Finding]:
    sandboxes_work = True
    isolation.plant_secret()
    try:
        async with Sandbox() as sandbox:
            yield backend.started()
            if kernel := await backend.own_kernel(sandbox):
                yield kernel
            for try_out in isolation.CHECKS + (() if kernel else isolation.OF_A_SHARED_KERNEL):
                yield await try_out(sandbox)
            yield limits.means(sandbox)
            yield await limits.hold()
            for program in programs.PROGRAMS:
                yield await programs.try_out(sandbox, program)
    except SandboxError as error:
        sandboxes_work = False
        yield Finding("sandbox", "failed", str(error))
    yield (trust := network.certificates())
    yield network.proxy()
    if sandboxes_work and trust.status == "ok":
        async for finding in network.registries():
            yield finding
    yield await previews.domain()
    yield deployment.data()
    yield deployment.disk()
    yield await store.keys()
    if shared := await asyncio.to_thread(database.database):
        yield shared
    yield await store.blobs()
    yield await deployment.model()
