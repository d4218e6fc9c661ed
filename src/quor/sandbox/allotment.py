"""The limits that must be known before a sandbox boots."""


class Allotment:
    """`Limits` adds the rest. This part stands alone so that a head start need not wait for `dataclasses`."""

    cores: float | None = None
    memory: int = 2 << 30
    processes: int = 512
    disk: int = 4 << 30
