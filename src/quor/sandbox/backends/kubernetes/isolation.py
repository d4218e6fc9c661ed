"""Shows that a Pod has no way out before anything runs in it.

A cluster accepts a NetworkPolicy whether or not its network enforces any. So each sandbox's keeper dials a
port on this very server, and must fail; and a Pod that the policy exempts must succeed, or a failure would
mean nothing. No other address is ever dialled.
"""

import socket

from quor.sandbox.backends.kubernetes.api import POLICIES, Api, Object
from quor.sandbox.backends.kubernetes.line import Line, connect
from quor.sandbox.backends.kubernetes.manifests import ROLE, Ticket, control_pod
from quor.sandbox.backends.kubernetes.pods import Pod, polling
from quor.sandbox.errors import StartError

_SETTLING = 5  # seconds; a network may apply policies to a Pod some time after it has started
_SILENCE = 600  # milliseconds that count as no answer


async def require_control(api: Api, holder: str) -> None:
    ticket = Ticket.new()
    pod = Pod(api, control_pod(api.options, holder, ticket))
    try:
        line = await connect(pod, ticket)
        try:
            if not await _dials(api, line, expected=True):
                raise StartError(
                    "No sandbox was started, because the check of their network cannot be trusted: a Pod "
                    f"that is allowed to could not reach this server on port {api.options.probe_port}. Ask "
                    "an admin to check the NetworkPolicies of both namespaces."
                )
        finally:
            line.close()
    finally:
        await pod.delete()


async def require_cut_off(api: Api, line: Line) -> None:
    if opening := [each["metadata"]["name"] for each in await api.list(POLICIES) if _lets_out(each["spec"])]:
        raise StartError(
            f"No sandbox was started, because the NetworkPolicy {opening[0]} would give it a way out past "
            f"the gateway. Ask an admin to remove that from the namespace {api.options.namespace}."
        )
    if not await _dials(api, line, expected=False):
        raise StartError(
            "No sandbox was started, because the cluster does not keep it off the network: its Pod could "
            "reach this server. Ask an admin for a network plug-in that enforces NetworkPolicy, and for the "
            f"Helm chart's policies in the namespace {api.options.namespace}."
        )


def _lets_out(policy: Object) -> bool:
    """Policies add up, and one connection cannot find a hole that leads elsewhere."""
    labels = policy["podSelector"].get("matchLabels", {})
    for_others = labels.get(ROLE, "sandbox") != "sandbox" or any(
        not key.startswith("quor/") for key in labels
    )
    return bool(policy.get("egress")) and "Egress" in policy["policyTypes"] and not for_others


async def _dials(api: Api, line: Line, *, expected: bool) -> bool:
    host, port = line.own_address, api.options.probe_port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    async for _ in polling(_SETTLING):
        try:  # the kernel completes a connection, so nothing is ever accepted or read
            listener = socket.create_server((host, port), family=family, reuse_port=True)
        except OSError as error:
            raise StartError(f"Port {port} is needed to check sandboxes: {error}. Free it.") from None
        with listener:
            outcome = await line.ask(op="dial", host=host, port=port, milliseconds=_SILENCE)
        if bool(outcome.number("reached")) == expected:
            return True
    return False
