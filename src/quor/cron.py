"""When a cron expression comes round, on the clocks of one time zone."""

import functools
import itertools
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from quor.errors import QuorError

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_USAGE = "Give five fields: minute, hour, day of month, month and day of week, as in `0 9 * * 1-5`."
_LONGEST = 300


class Timing:
    def __init__(self, cron: str, timezone: str) -> None:
        if timezone not in _zones():
            raise QuorError(f"{timezone[:60]!r} is not a time zone. Give one such as Europe/Berlin, or UTC.")
        self.zone = ZoneInfo(timezone)
        self.cron = _NICKNAMES.get(cron.strip().lower()) or " ".join(cron.split())
        try:
            if len(self.cron.split()) != 5 or len(self.cron) > _LONGEST:  # cronsim would take seconds too
                raise CronSimError("Wrong number of fields")
            self._parsed = CronSim(self.cron, datetime.fromtimestamp(0, UTC))
        except CronSimError as error:
            raise QuorError(
                f"{cron[:60]!r} is not a cron expression ({str(error).lower()}). {_USAGE}"
            ) from None

    @property
    def in_words(self) -> str:
        return self._parsed.explain()

    def after(self, moment: datetime, count: int) -> list[datetime]:
        """In its own zone, and at least one. A fixed time that the clocks skip comes as soon as they have,
        and one that they repeat comes the first time only."""
        if found := list(itertools.islice(self._after(moment), count)):
            return found
        raise QuorError(f"`{self.cron}` never comes round. Check its day and month.")

    def next(self, moment: datetime) -> datetime:
        return self.after(moment, 1)[0]

    def _after(self, moment: datetime) -> Iterator[datetime]:
        with suppress(OverflowError):  # the calendar ends
            last = moment.astimezone(UTC)
            for each in CronSim(self.cron, moment.astimezone(self.zone)):
                # Asked during a repeated hour, cronsim answers with its first pass, which is over. Times of
                # one zone compare by their clock faces, so these are compared in UTC.
                if (instant := each.astimezone(UTC)) > last:
                    last = instant
                    yield instant.astimezone(self.zone)


@functools.cache
def _zones() -> set[str]:
    return available_timezones() - {"localtime"}
