"""The order of the checks."""

from collections.abc import AsyncIterator

from quor.doctor import deployment, isolation, limits, programs
from quor.doctor.finding import Finding
from quor.sandbox import Sandbox, SandboxError


async def examine() -> AsyncIterator[Finding]:
    try:
        async with Sandbox() as sandbox:
            yield Finding("sandbox", "ok", "bubblewrap starts one")
            for try_out in isolation.CHECKS:
                yield await try_out(sandbox)
            yield limits.means(sandbox)
            yield await limits.hold()
            for program in programs.PROGRAMS:
                yield await programs.try_out(sandbox, program)
    except SandboxError as error:
        yield Finding("sandbox", "failed", str(error))
    yield deployment.data()
    yield deployment.disk()
    yield await deployment.model()
