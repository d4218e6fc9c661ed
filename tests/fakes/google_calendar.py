"""Calendar, in the stand-in for Google. Its handlers are named as in the discovery document.

An event that repeats has only its first occurrence here.
"""

import itertools
from datetime import UTC, datetime

from tests.fakes.google_errors import find, refusal


class Calendar:
    def __init__(self, me):
        self.me = me
        self.calendars = {me: {}}  # each one's events, by their ids
        self._serial = itertools.count(1)

    def add(self, calendar, **fields):
        key = f"event{next(self._serial)}"
        event = {"id": key, "htmlLink": f"https://www.google.com/calendar/event?eid={key}", **fields}
        self.calendars.setdefault(calendar, {})[key] = event
        return event

    def _id(self, given):
        return self.me if given == "primary" else given

    def _events(self, asked):
        return find(self.calendars, self._id(asked.given["calendarId"]))

    def _entry(self, key):
        return {"id": key, "summary": key, "timeZone": "Europe/Oslo", "primary": key == self.me}

    def calendarList_list(self, asked):
        return asked.page("items", list(map(self._entry, self.calendars)))

    def calendarList_get(self, asked):
        self._events(asked)
        return self._entry(self._id(asked.given["calendarId"]))

    def events_list(self, asked):
        if asked.given.get("orderBy") == "startTime" and asked.given.get("singleEvents") != "true":
            raise refusal(
                400, "badRequest", "The requested ordering is not available for the particular query."
            )
        events = _within(self._events(asked).values(), asked.given)
        return asked.page("items", [e for e in events if asked.given.get("q", "").lower() in str(e).lower()])

    def events_get(self, asked):
        return find(self._events(asked), asked.given["eventId"])

    def events_instances(self, asked):
        return asked.page("items", _within([self.events_get(asked)], asked.given))

    def events_insert(self, asked):
        if not {"start", "end"} <= set(asked.body):
            raise refusal(400, "required", "Missing end time.")
        self._events(asked)
        return self.add(self._id(asked.given["calendarId"]), **asked.body)

    def events_quickAdd(self, asked):
        today = {"date": f"{datetime.now(UTC):%F}"}
        asked.body = {"summary": asked.given["text"], "start": today, "end": today}
        return self.events_insert(asked)

    def events_patch(self, asked):
        self.events_get(asked).update(asked.body)
        return self.events_get(asked)

    def events_move(self, asked):
        event = find(self.calendars, asked.given["destination"])[asked.given["eventId"]] = self.events_get(
            asked
        )
        self.events_delete(asked)
        return event

    def events_delete(self, asked):
        del self._events(asked)[self.events_get(asked)["id"]]

    def freebusy_query(self, asked):
        def busy(key):
            if self._id(key) not in self.calendars:
                return {"errors": [{"domain": "global", "reason": "notFound"}], "busy": []}
            events = _within(self.calendars[self._id(key)].values(), asked.body)
            return {"busy": [{side: _time(e[side]).isoformat() for side in ("start", "end")} for e in events]}

        return {"calendars": {each["id"]: busy(each["id"]) for each in asked.body["items"]}}


def _time(moment):
    time = datetime.fromisoformat(moment.get("dateTime") or f"{moment['date']}T00:00Z")
    if not time.tzinfo:
        raise refusal(400, "badRequest", "Bad Request")
    return time


def _within(events, given):
    start = _time({"dateTime": given.get("timeMin"), "date": "1970-01-01"})
    end = _time({"dateTime": given.get("timeMax"), "date": "2999-01-01"})
    inside = (each for each in events if _time(each["end"]) > start and _time(each["start"]) < end)
    return sorted(inside, key=lambda each: _time(each["start"]))
