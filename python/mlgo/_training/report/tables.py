"""The report's tables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from mlgo._training.arrays import Floats, Ints, Mask
from mlgo._training.report.palette import Palette
from mlgo._training.score import Outcome, geomean
from mlgo._training.timings import one_line

_WORST_SHOWN = 10


def table(head: Sequence[str], rows: Iterable[Sequence[object]], kind: str = "") -> str:
    """The cells are HTML."""
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    titles = "".join(f"<th>{title}</th>" for title in head)
    return f'<div class="scroll"><table class="{kind}"><tr>{titles}</tr>{body}</table></div>'


def shape_classes(shapes: Ints) -> dict[str, Mask]:
    """Each shape is in the first class that fits."""
    flops = 2 * shapes.prod(axis=1, dtype=float)
    tests = {
        "decode": shapes[:, 0] <= 16,
        "batched": shapes[:, 3] > 1,
        "small": flops < 2e8,
        "mid": flops < 2e10,
        "large": flops > 0,
    }
    first = np.argmax(list(tests.values()), axis=0)
    return {name: first == place for place, name in enumerate(tests)}


def gains(outcome: Outcome, baseline: Floats) -> str:
    best, chosen = outcome.timings.best, outcome.times
    rows = []
    for name, members in {**shape_classes(outcome.timings.shapes), "all": best > 0}.items():
        both = members & np.isfinite(chosen) & np.isfinite(baseline)
        if both.any():
            gain = geomean(baseline[both] / chosen[both])
            bars = [_bar(geomean(best[both] / times[both])) for times in (baseline, chosen)]
            rows.append((name, members.sum(), both.sum(), *bars, f"<b>{gain:.2f}×</b>"))
        elif members.any():
            rows.append((name, members.sum(), 0, "", "", ""))
    head = ("Class", "Shapes", "Timed with both", "Baseline, of best", "Trees, of best", "Gain")
    return table(head, rows)


def worst_shapes(outcome: Outcome, palette: Palette) -> str:
    timings = outcome.timings
    best = timings.best
    ratios = best / outcome.times
    rows = []
    # Unmeasured choices are shown too, but never crowd out the measured ones.
    order = np.argsort(ratios, kind="stable")
    losers = order[(ratios[order] > 0) & (ratios[order] < 1)]
    for row in [*losers[:_WORST_SHOWN], *order[ratios[order] == 0][:_WORST_SHOWN]]:
        winner = timings.candidates[timings.times[row].argmin()].choice
        measured = ratios[row] > 0
        rows.append(
            (
                " × ".join(map(str, timings.shapes[row])),
                f"{ratios[row]:.1%}" if measured else "unmeasured",
                palette.badge(outcome.choices[row]),
                f"{outcome.times[row]:,.1f}" if measured else "",
                f"{best[row]:,.1f}",
                palette.badge(winner)
                if winner in palette.numbers
                else f"<code>{escape(one_line(winner))}</code>",
            )
        )
    if not rows:
        return "<p>Every shape gets its fastest kernel.</p>"
    head = ("M × N × K × B", "Of best", "Chosen", "Its µs", "Best µs", "Best")
    return table(head, rows, "ends-in-text")


def kernels(outcome: Outcome, palette: Palette) -> str:
    uses = Counter(outcome.choices)
    rows = [
        (palette.badge(choice), uses[choice], f"<code>{escape(one_line(choice))}</code>")
        for choice in palette.numbers
    ]
    return table(("Kernel", "Shapes", "Config and launch"), rows, "ends-in-text")


def _bar(share: float) -> str:
    return f'<span class="bar"><span style="width:{share:.1%}"></span></span>{share:.1%}'
