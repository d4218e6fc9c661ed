"""Everything that leaves a sandbox, or that a tool sends for it, goes through here."""

from quor.gateway.access import Access, Caller, Subject
from quor.gateway.addresses import Destination
from quor.gateway.approvals import Approval, Approvals, AwaitingApproval, Decision
from quor.gateway.audit import AuditEntry, AuditFilter
from quor.gateway.credentials import CredentialInfo, NewCredential
from quor.gateway.errors import GatewayError, Refused, Unreachable
from quor.gateway.fetching import Fetched, fetch
from quor.gateway.gateway import Gateway, open_gateway
from quor.gateway.policy import NetworkMode, Policy
from quor.gateway.rules import Rule

__all__ = [
    "Access",
    "Approval",
    "Approvals",
    "AuditEntry",
    "AuditFilter",
    "AwaitingApproval",
    "Caller",
    "CredentialInfo",
    "Decision",
    "Destination",
    "Fetched",
    "Gateway",
    "GatewayError",
    "NetworkMode",
    "NewCredential",
    "Policy",
    "Refused",
    "Rule",
    "Subject",
    "Unreachable",
    "fetch",
    "open_gateway",
]
