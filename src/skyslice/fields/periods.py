"""The span of time over which a step of a field is a sum, a mean, an extreme or the like."""

from typing import NamedTuple

from skyslice import times
from skyslice.times import Time


class Period(NamedTuple):
    """What was done over a span of time, and that span."""

    process: str  # a noun, such as "sum", "mean" or "standard deviation"; empty if unknown
    start: Time
    end: Time

    @property
    def seconds(self) -> float:
        return times.seconds_between(self.start, self.end)

    def words(self, valid: Time | None) -> str:
        """Say what the period is, beside its step's valid time."""
        if valid is not None and times.seconds_between(valid, self.end) == 0:
            return f"{self.process} over the past {duration_in_words(self.seconds)}".strip()
        start = times.caption(self.start).removesuffix(" UTC")
        return f"{self.process} from {start} to {times.caption(self.end)}".strip()


def duration_in_words(seconds: float) -> str:
    """Return a duration in the largest unit that measures it. Forecasts count hours for a week."""
    if abs(seconds) > 7 * 86_400 and seconds % 86_400 == 0:
        return f"{seconds / 86_400:.0f} days"
    if seconds % 3600 == 0:
        return f"{seconds / 3600:.0f} h"
    if seconds % 60 == 0:
        return f"{seconds / 60:.0f} min"
    return f"{seconds:.12g} s"
