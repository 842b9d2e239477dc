"""What the trees choose over M and N, for a few values of K."""

import base64
import io

import numpy as np

from mlgo import _core
from mlgo._core import Choice, Heuristics
from mlgo._optional import needs
from mlgo._training.probes import WIDEST_ACCESS
from mlgo._training.report.palette import Palette
from mlgo._training.score import Outcome

with needs("matplotlib", "the report"):
    from matplotlib.axes import Axes
    from matplotlib.colors import to_rgb
    from matplotlib.figure import Figure
    from matplotlib.ticker import NullLocator
    from scipy.ndimage import distance_transform_cdt

_CELLS = 128
_LEAST_OCTAVES = 12
_LEAST_ROOM_FOR_A_LABEL = 3


def choice_map(trees: Heuristics, outcome: Outcome, palette: Palette) -> str:
    """A PNG picture, in base64."""
    shapes = outcome.timings.shapes
    depths = np.unique(np.percentile(shapes[:, 2], [15, 50, 85], method="nearest")).tolist()
    batch = int(np.percentile(shapes[:, 3], 50, method="nearest"))
    octaves = np.clip(np.ceil(np.log2(shapes[:, :2].max(axis=0))) + 1, _LEAST_OCTAVES, 31)
    ms, ns = (np.round(2 ** ((np.arange(_CELLS) + 0.5) * top / _CELLS)) for top in octaves)
    # Trees may test the alignment of N, which would stripe the picture.
    ns = np.where(ns < WIDEST_ACCESS, ns, np.round(ns / WIDEST_ACCESS) * WIDEST_ACCESS)
    m, n = (each.ravel() for each in np.meshgrid(ms, ns, indexing="ij"))

    figure = Figure(figsize=(11, 3.9), layout="constrained")
    panels = figure.subplots(1, len(depths), sharey=True, squeeze=False)[0]
    for axes, k in zip(panels, depths, strict=True):
        grid = np.column_stack([m, n, np.full(len(m), k), np.full(len(m), batch)])
        choices = _core.choose_all(trees, outcome.ip, outcome.dtype, outcome.timings.rhs, grid)
        _draw(axes, choices, palette, *octaves.tolist())
        near = (np.abs(np.log2(shapes[:, 2] / k)) <= 1) & (shapes[:, 3] == batch)
        axes.plot(*np.log2(shapes[near][:, [1, 0]]).T, ".", color="#222", markersize=2.5)
        axes.set_title(f"K = {k}, B = {batch}", fontsize=10)
    panels[0].set_ylabel("M")

    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=140, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()


def _draw(
    axes: Axes, choices: list[Choice | None], palette: Palette, m_top: float, n_top: float
) -> None:
    place_of = {choice: at for at, choice in enumerate(dict.fromkeys(choices))}
    places = np.reshape([place_of[choice] for choice in choices], (_CELLS, _CELLS))
    colours = np.array([to_rgb(palette.colour(choice)) for choice in place_of])
    axes.imshow(
        colours[places],
        origin="lower",
        extent=(0, n_top, 0, m_top),
        aspect="auto",
        interpolation="nearest",
    )
    for choice, place in place_of.items():
        room = distance_transform_cdt(np.pad(places == place, 1))[1:-1, 1:-1]
        if choice is not None and room.max() >= _LEAST_ROOM_FOR_A_LABEL:
            roomiest = np.argwhere(room == room.max())
            row, column = (roomiest[len(roomiest) // 2] + 0.5) / _CELLS
            label = str(palette.numbers[choice])
            axes.text(column * n_top, row * m_top, label, ha="center", va="center", weight="bold")
    for axis, top in ((axes.xaxis, n_top), (axes.yaxis, m_top)):
        ticks = range(0, int(top) + 1, 3 if top < 22 else 6)
        axis.set_ticks(ticks, [str(2**tick) for tick in ticks], fontsize=8)
        axis.set_minor_locator(NullLocator())
    axes.set_xlabel("N")
