"""
The checker. A ledger holds what producers were told, what receivers saw, when faults struck and
what the gateway's history says. check() lists every way in which they break the guarantees.

Times are Unix milliseconds, all from this machine's clock.
"""

import itertools
import math
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

# The longest that a result may wait for its commit while nothing is wrong.
SETTLING_MS = 10_000


def now():
    return int(time.time() * 1000)


@dataclass(slots=True)
class Event:
    number: int
    endpoints: list  # that it is owed to
    digest: bytes
    began: int  # the first request to publish it
    acknowledged: float = math.inf
    id: str | None = None


@dataclass(slots=True)
class Arrival:
    endpoint: str
    id: str
    digest: bytes
    signed: bool
    attempt: int
    sent: int  # as the request says
    arrived: int
    answer: int | None  # None if the receiver hung up


@dataclass(slots=True)
class Fault:
    """A time in which a gateway may have lost results that it had not yet committed."""

    began: int
    ended: float = math.inf


@dataclass(slots=True)
class Recorded:
    """An attempt in the gateway's history."""

    began: int
    ended: int
    succeeded: bool
    manual: bool


@dataclass
class Ledger:
    delays: list  # the retry schedule
    events: list = field(default_factory=list)
    arrivals: list = field(default_factory=list)
    faults: list = field(default_factory=list)
    ordered: set = field(default_factory=set)  # endpoints
    replayed: set = field(default_factory=set)  # endpoints at which anything may be resent

    # Each by (endpoint, id).
    resends: Counter = field(default_factory=Counter)  # asked for by hand
    witnessed: dict = field(default_factory=dict)  # when the API was first seen to say "success"
    statuses: dict = field(default_factory=dict)  # at the end
    history: dict = field(default_factory=lambda: defaultdict(list))  # of Recorded

    def check(self):
        """Returns the violations, as lists of sentences by kind."""
        found = defaultdict(list)
        events = {event.id: event for event in self.events if event.id}
        arrivals = defaultdict(list)
        for arrival in sorted(self.arrivals, key=lambda each: (each.sent, each.arrived)):
            arrivals[arrival.endpoint, arrival.id].append(arrival)

        owed = {(each, event.id) for event in events.values() for each in event.endpoints}
        for key in (arrivals.keys() | self.statuses.keys()) - owed:
            found["invented"].append(f"{key} was never acknowledged, or is stored twice")
        if len(events) != len(self.events):
            found["lost"].append("some events have no id of their own")
        for key in owed:
            for kind, text in self._check_delivery(key, events[key[1]], arrivals[key]):
                found[kind].append(f"{key} {text}: {arrivals[key]} {self.history[key]}")
        for text in self._check_order(events):
            found["reordered"].append(text)
        return dict(found)

    def repeats(self):
        """How many requests were for an attempt that had been made before."""
        attempts = {(each.endpoint, each.id, each.attempt) for each in self.arrivals}
        return len(self.arrivals) - len(attempts)

    def _check_delivery(self, key, event, arrivals):
        status, history = self.statuses.get(key), self.history[key]
        scheduled = [each for each in history if not each.manual]
        landed = any(each.answer == 200 for each in arrivals)
        refused = any(each.answer != 200 for each in arrivals)
        exhausted = refused and len(scheduled) == len(self.delays) + 1

        if not {"success": landed, "fail": exhausted}.get(status):
            yield "lost", f"is {status or 'not stored'}"
        if any(each.digest != event.digest for each in arrivals):
            yield "altered", "came with other bytes"
        if not all(each.signed for each in arrivals):
            yield "missigned", "came with a bad signature"
        if len(scheduled) > len(self.delays) + 1:
            yield "unscheduled", "has too many attempts"

        # Nothing on the wire marks a resend, so with one, only the history can be counted.
        resends = math.inf if key[0] in self.replayed else self.resends[key]
        if len(history) - len(scheduled) > resends:
            yield "duplicated", "was resent unasked"
        if resends:
            return
        if arrivals and arrivals[-1].sent > self.witnessed.get(key, math.inf):
            yield "duplicated", "was sent after the API had shown its success"
        for earlier, later in itertools.pairwise(arrivals):
            # A request is signed as its attempt begins, or once that has fetched a token.
            records = [each for each in history if each.began <= earlier.sent <= each.ended]
            yield from self._check_succession(earlier, later, records and records[0])

    def _check_succession(self, earlier, later, recorded):
        if later.attempt > len(self.delays) + 1:
            yield "unscheduled", "was sent too often"
        elif earlier.sent == later.sent and None in (earlier.answer, later.answer):
            pass  # one attempt, sent again after its kept connection died
        elif not recorded:
            if not self._struck_between(earlier, later):
                yield "duplicated", "was repeated with no fault to explain it"
        elif recorded.succeeded or later.attempt <= earlier.attempt:
            yield "duplicated", "was repeated after its result was stored"
        elif later.sent < earlier.sent + self.delays[earlier.attempt - 1]:
            yield "unscheduled", "was retried early"

    def _struck_between(self, earlier, later):
        last_chance = min(later.sent, earlier.arrived + SETTLING_MS)
        return any(earlier.sent <= each.ended and each.began <= last_chance for each in self.faults)

    def _check_order(self, events):
        """Of two events, one is earlier if it was acknowledged before the other was begun."""
        latest = {}
        for arrival in sorted(self.arrivals, key=lambda each: (each.sent, each.arrived)):
            if arrival.endpoint in self.ordered and (event := events.get(arrival.id)):
                rival = latest.setdefault(arrival.endpoint, event)
                if event.acknowledged < rival.began:
                    yield f"{arrival} was sent after {rival.id}, which was published later"
                elif event.began > rival.began:
                    latest[arrival.endpoint] = event
