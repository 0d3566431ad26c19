"""The span of time over which a step of a field is a sum, a mean, an extreme or the like."""

from collections.abc import Sequence
from typing import NamedTuple

from skyslice.base import times
from skyslice.base.times import Time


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


def summary(periods: Sequence[Period | None], runs: Sequence[Time], most: int = 24) -> str:
    """Say what a field's steps sum up: at one go if they are alike, and else `most` of them."""
    lengths = [period.seconds if period else 0 for period in periods]
    known = [period for period, length in zip(periods, lengths, strict=True) if period and length]
    if not known:
        return ""
    processes = " or ".join(dict.fromkeys(period.process for period in known if period.process))
    each = f"each step is the {processes} over" if processes else "each step is over"
    if len(set(lengths) - {0}) == 1:
        return f"{each} {duration_in_words(known[0].seconds)}"
    spans = [_span_in_words(period, runs[0] if len(runs) == 1 else None) for period in known[:most]]
    if len(known) > most:
        spans.append(f"and {len(known) - most:,} more")
    return f"{each} its own period: {', '.join(spans)}"


def _span_in_words(period: Period, run: Time | None) -> str:
    if run is not None:
        first, last = (times.seconds_between(run, end) / 3600 for end in (period.start, period.end))
        if first >= 0 and first % 1 == last % 1 == 0:
            return f"{first:.0f}–{last:.0f} h"
    return f"{duration_in_words(period.seconds)} to {times.caption(period.end)}"


def duration_in_words(seconds: float) -> str:
    """Return a duration in the largest unit that measures it. Forecasts count hours for a week."""
    if abs(seconds) > 7 * 86_400 and seconds % 86_400 == 0:
        return f"{seconds / 86_400:.0f} days"
    if seconds % 3600 == 0:
        return f"{seconds / 3600:.0f} h"
    if seconds % 60 == 0:
        return f"{seconds / 60:.0f} min"
    return f"{seconds:.12g} s"
