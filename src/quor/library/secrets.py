"""Notices a key or a token in an upload. It looks for the forms that issuers have made recognisable."""

import re

SEARCHED_BYTES = 1 << 20
_KINDS = {
    "a private key": rb"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d",
    "a GitHub token": rb"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{50}",
    "a GitLab token": rb"glpat-[\w-]{20}",
    "a Slack token": rb"xox[abeprs]-\d[\w-]{20}",
    "an AWS access key": rb"A[KS]IA[A-Z2-7]{16}\b",
    "a Google key": rb"AIza[\w-]{35}|GOCSPX-[\w-]{28}",
    "a Stripe key": rb"[sr]k_live_\w{20}",
    "a HubSpot token": rb"pat-(?:na|eu)\d-[0-9a-f-]{36}",
    "an API key": rb"sk-(?:ant|proj|or)-[\w-]{30}|sk-[A-Za-z0-9]{40}|(?:lin_api|ntn|npm|hf|quor)_[\w-]{34}",
    "a password or token": rb"(?:PASSWORD|SECRET|SECRET_KEY|TOKEN|API_KEY)=[\"']?(?=\S{0,99}\d)[\w/+.-]{16}",
}
_PATTERNS = {kind: re.compile(rb"(?<![A-Za-z0-9])(?:" + pattern + rb")") for kind, pattern in _KINDS.items()}


def warning_for(start: bytes) -> str:
    kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.search(start)), None)
    if kind is None:
        return ""
    return (
        f"It seems to hold {kind}. The agent and its model's provider can read every file in the Library. "
        "Delete it, and connect an App instead: an App's credentials never enter the sandbox."
    )
