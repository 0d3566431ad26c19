"""Times work, and prints results as the rows of a Markdown table."""

import itertools
import statistics
import time

SIZE = (1280, 800)


def median_ms(work, seconds=3.0, most=200, least=3, warm_up=2):
    """Call `work(index)` until `seconds` are spent or it has run `most` times."""
    for index in range(warm_up):
        work(index)
    spent = []
    for index in itertools.count(warm_up):
        start = time.perf_counter()
        work(index)
        spent.append(time.perf_counter() - start)
        if len(spent) >= most or (len(spent) >= least and sum(spent) > seconds):
            return 1000 * statistics.median(spent)


def start_table():
    from skyslice.render import gpu

    print(f"Adapter: {gpu.get()}\n\n| Work | skyslice | Peer | Ratio |\n| --- | --- | --- | --- |")


def row(work, ours, peer="", theirs=None):
    versus = f"{peer} {theirs:,.1f} ms | {theirs / ours:.1f}×" if theirs else " | "
    print(f"| {work} | {ours:.3g} ms | {versus} |", flush=True)
