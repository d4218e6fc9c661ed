"""Counts the seeded defects that the checks catch, and the good files that they flag.

    .venv/bin/python -m benchmarks.checks [FOLDER]

With FOLDER, the files in it are checked instead, as good ones. Exits with 1 if a target is missed.
"""

import asyncio
import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from time import perf_counter

from quor.deliverables import can_check, check_file
from quor.sandbox import Sandbox

MAKER = Path(__file__).parents[1] / "tests/deliverables/seeded_files.py"


async def main(folder: Path | None) -> bool:
    expected: dict[str, list[str] | None] = {}
    seconds = defaultdict(list)
    caught = flagged = partly = 0
    async with Sandbox() as sandbox:
        if folder:
            for path in sorted(folder.iterdir()):
                if can_check(path.name):
                    await sandbox.files.write(path.name, path.read_bytes())
                    expected[path.name] = None
        else:
            expected = json.loads((await sandbox.run(["python", "-c", MAKER.read_text()])).stdout)
        for name, defect in expected.items():
            began = perf_counter()
            report = await check_file(sandbox, name)
            seconds[Path(name).suffix].append(perf_counter() - began)
            partly += bool(report.skipped)
            if defect:
                caught += any(
                    each.place == defect[0] and defect[1] in each.problem for each in report.findings
                )
            else:
                flagged += bool(report.findings)
            said = "".join(f"\n    {each.place}: {each.problem}" for each in report.findings)
            print(f"{name} {report.skipped}{said}", flush=True)
    seeded = sum(map(bool, expected.values()))
    print(f"\nCaught {caught} of {seeded} defects; flagged {flagged} of {len(expected) - seeded} good files.")
    print(f"{partly} checked in part or not at all. Median seconds:")
    print(", ".join(f"{suffix} {statistics.median(each):.1f}" for suffix, each in sorted(seconds.items())))
    return caught >= 0.9 * seeded and not flagged


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else None)))
