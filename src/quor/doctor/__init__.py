"""What works on this machine, found by trying it, and how to mend what does not."""

from quor.doctor.examination import examine
from quor.doctor.finding import Finding

__all__ = ["Finding", "examine"]
