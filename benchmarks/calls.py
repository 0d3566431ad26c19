"""Counts the calls in a frame of Briefing: the change, and the drawing of it.

A count is cProfile's total, which includes built-in functions. The grid is coarse by default,
since the count is of calls and not of their work.
"""

import argparse
import cProfile
import re
from collections import Counter
from functools import partial

from briefing_scene import STEPS, WORLDS, briefing, frame

BUILT_IN = "built-in"


def calls_in(work):
    """Return how often `work()` calls each function, by (file, function)."""
    profile = cProfile.Profile()
    profile.runcall(work)
    calls = Counter()
    for entry in profile.getstats():
        code = entry.code
        if isinstance(code, str):
            calls[BUILT_IN, code] += entry.callcount
        else:
            file = re.sub(r".*/(site-packages|src|python3\.\d+)/", "", code.co_filename)
            calls[file, f"{code.co_qualname}:{code.co_firstlineno}"] += entry.callcount
    return calls


def median_calls(draw, frames=5, warm_up=3):
    """Return the calls of the median frame among those of `draw(index)`."""
    for index in range(warm_up):
        draw(index)
    counted = [calls_in(partial(draw, warm_up + index)) for index in range(frames)]
    return sorted(counted, key=Counter.total)[frames // 2]


def by_file(calls):
    files = Counter()
    for (file, _), count in calls.items():
        files[file] += count
    return files


def by_function(calls):
    return Counter({f"{file} {function}": count for (file, function), count in calls.items()})


def main():
    groupings = {"function": by_function, "file": by_file}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", nargs="+", choices=WORLDS, default=["map"])
    parser.add_argument("--step", default="", help="a part of its name, such as 'level'")
    parser.add_argument("--resolution", type=float, default=2, help="of the grid, in degrees")
    parser.add_argument("--levels", type=int, default=20)
    parser.add_argument("--by", nargs="+", choices=groupings, default=[], help="list the calls")
    parser.add_argument("--top", type=int, default=40, help="the length of such a list")
    options = parser.parse_args()
    for world in options.world:
        built = briefing(world, options.resolution, options.levels)
        for name, step in STEPS.items():
            if options.step not in name:
                continue
            calls = median_calls(partial(frame, built, step))
            built_in = by_file(calls)[BUILT_IN]
            print(f"{world}, {name}: {calls.total():,} calls, {built_in:,} of them built-in")
            for grouping in options.by:
                for place, count in groupings[grouping](calls).most_common(options.top):
                    print(f"{count:8,}  {place}")
                print()


if __name__ == "__main__":
    main()
