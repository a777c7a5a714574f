"""The table of one case, and its verdicts."""

import statistics

from .cases import MB, Quantity, Target
from .measure import Cost

Results = dict[str, list[Cost]]  # by contender, ours first

QUANTITY_NAMES = {"seconds": "wall time", "memory": "peak memory", "disk": "disk space",
                  "output_rate": "profile for each second"}
COLUMNS = ("wall", "spread", "CPU", "peak memory", "files", "on disk")


def _median(costs: list[Cost], quantity: str) -> float:
    return statistics.median(float(getattr(cost, quantity)) for cost in costs)


def _stopped(costs: list[Cost]) -> bool:
    return any(cost.stopped for cost in costs)


def _amount(quantity: Quantity, value: float) -> str:
    return f"{value:.3f} s" if quantity == "seconds" else f"{value / MB:,.1f} MB"


def _row(name: str, cells: tuple[str, ...]) -> str:
    return f"  {name:<14}" + "".join(f"{cell:>13}" for cell in cells)


def _figures(costs: list[Cost]) -> tuple[str, ...]:
    """The spread is half the range of the wall times, as a share of their median."""
    seconds = _median(costs, "seconds")
    files, disk = f"{_median(costs, 'files'):,.0f}", _amount("disk", _median(costs, "disk"))
    if _stopped(costs):
        return (f"> {seconds:.0f} s", "stopped", "", "", f"> {files}", f"> {disk}")
    times = [cost.seconds for cost in costs]
    spread = f"±{(max(times) - min(times)) / 2 / seconds:.0%}" if len(times) > 1 else ""
    return (_amount("seconds", seconds), spread, f"{_median(costs, 'cpu_seconds'):.2f} s",
            _amount("memory", _median(costs, "memory")), files, disk)


def _ratios(theirs: list[Cost], ours: list[Cost]) -> tuple[str, ...]:
    def ratio(quantity: str) -> str:
        above, below = _median(theirs, quantity), _median(ours, quantity)
        return f"{'> ' * _stopped(theirs)}{above / below:,.2f} x" if above and below else ""

    return (ratio("seconds"), "", *map(ratio, ("cpu_seconds", "memory", "files", "disk")))


def table(results: Results) -> str:
    ours = next(iter(results.values()))
    rows = [_row("", COLUMNS)]
    for name, costs in results.items():
        rows.append(_row(name, _figures(costs)))
        if costs is not ours:
            rows.append(_row("  over ours", _ratios(costs, ours)))
    return "\n".join(rows)


def verdict(target: Target, results: Results) -> tuple[str, str]:
    """"met", "MISSED" or "unknown", and the target beside what was measured."""
    value = _median(next(iter(results.values())), target.quantity)
    what = QUANTITY_NAMES[target.quantity]
    if not target.against:
        bound, measured = (_amount(target.quantity, each) for each in (target.bound, value))
        return "met" if value <= target.bound else "MISSED", f"{what} at most {bound}: {measured}"

    def share(fraction: float) -> str:
        return f"1/{1 / fraction:.4g}" if target.bound < 1 else f"{fraction:.3g} x"

    goal = f"{what} at most {share(target.bound)} that of {target.against}"
    theirs = results.get(target.against)
    if not theirs or not _median(theirs, target.quantity):
        return "unknown", f"{goal}, which was not measured"
    fraction = value / _median(theirs, target.quantity)
    # A peer that was stopped would have cost more, so it cannot show a miss.
    otherwise = "unknown" if _stopped(theirs) else "MISSED"
    text = f"{goal}: {share(fraction)}"
    if target.beside in results:
        peer = _median(results[target.beside], target.quantity) / _median(theirs, target.quantity)
        text += f" ({target.beside}: {share(peer)})"
    return "met" if fraction <= target.bound else otherwise, text
