"""Running a deployment: backups, retention, erasure and readiness."""

from quor.operations.backup import Tally, back_up, whole_or_absent
from quor.operations.condition import Condition, ReadinessCheck
from quor.operations.erasure import Erasure
from quor.operations.restore import restore
from quor.operations.retention import Expired, Retention

__all__ = [
    "Condition",
    "Erasure",
    "Expired",
    "ReadinessCheck",
    "Retention",
    "Tally",
    "back_up",
    "restore",
    "whole_or_absent",
]
