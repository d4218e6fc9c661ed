"""`quor doctor`: prints each finding as it is made."""

import json
import sys
from dataclasses import asdict

import click

from quor.cli.signals import run_until_signalled
from quor.doctor import Finding, examine

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command("doctor")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(as_json: bool) -> None:
    """Try what works on this machine, and say how to mend what does not.

    Exits with 1 if something that Quor needs has failed. Warnings leave the status at 0.
    """
    sys.exit(run_until_signalled(_report(as_json)))


async def _report(as_json: bool) -> int:
    findings = []
    async for finding in examine():
        findings.append(finding)
        if not as_json:
            _show(finding)
    ok = all(finding.status != "failed" for finding in findings)
    if as_json:
        click.echo(json.dumps({"ok": ok, "checks": list(map(asdict, findings))}, indent=2))
    return 0 if ok else 1


def _show(finding: Finding) -> None:
    status = click.style(f"{finding.status:8}", fg=_COLOURS[finding.status])
    click.echo(f"{status}{finding.name:14}{finding.detail}")
    if finding.fix:
        click.echo(f"{'':22}{finding.fix}")
