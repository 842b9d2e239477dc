"""Chooses the few candidates that the trees may name, which bounds the kernels that users build."""

import numpy as np

from mlgo._training.arrays import Floats, Ints
from mlgo._training.timings import Timings

#: A candidate earns a place by speeding up some shape by at least this share.
_LEAST_GAIN = 0.01


def layouts_allowed(timings: Timings) -> list[str]:
    """The layouts among which a constant RHS must choose one. Empty if there is no such choice."""
    layouts = sorted({candidate.layout for candidate in timings.candidates})
    return layouts if timings.rhs == "constant" and len(layouts) > 1 else []


def choose_portfolio(timings: Timings, max_kernels: int) -> Timings:
    """Narrows the timings to the best portfolio. For a constant RHS, it has one layout."""
    timings = timings.with_candidates(timings.measured.any(axis=0))
    regret = timings.regret()
    layouts = np.array([candidate.layout for candidate in timings.candidates])
    pools = [np.flatnonzero(layouts == layout) for layout in layouts_allowed(timings)]
    portfolios = [
        _choose_from(pool, timings, regret, max_kernels)
        for pool in pools or [np.arange(len(layouts))]
    ]
    # A layout binds every shape, so one hot shape must not choose it alone.
    weights = timings.tempered_weights
    best = min(portfolios, key=lambda members: weights @ regret[:, members].min(axis=1))
    return timings.with_candidates([column in best for column in range(len(layouts))])


def _choose_from(pool: Ints, timings: Timings, regret: Floats, max_kernels: int) -> list[int]:
    weights = timings.weights

    def best_addition(members: list[int], options: Ints) -> int | None:
        standing = regret[:, members].min(axis=1, initial=1.0)
        gains = np.maximum(standing[:, None] - regret[:, options], 0)
        worthwhile = gains.max(axis=0) >= _LEAST_GAIN
        if not worthwhile.any():
            return None
        return int(options[np.argmax(weights @ gains * worthwhile)])

    # Each place has the candidates that may fill it. The first are kept for portable ones.
    places = _portable_by_family(pool, timings)
    if len(places) >= max_kernels:
        places = []
    members = [int(each[np.argmin(weights @ regret[:, each])]) for each in places]
    while len(members) < max_kernels and (added := best_addition(members, pool)) is not None:
        members.append(added)
        places.append(pool)

    # An early pick is a compromise that later ones can make redundant, so each is made again.
    for place, options in enumerate(places):
        better = best_addition(members[:place] + members[place + 1 :], options)
        if better is not None:
            members[place] = better
    return members or [int(pool[0])]


def _portable_by_family(pool: Ints, timings: Timings) -> list[Ints]:
    columns_of: dict[int, list[int]] = {}
    for column in map(int, pool):
        if timings.candidates[column].portable:
            columns_of.setdefault(timings.candidates[column].family, []).append(column)
    return [np.array(columns) for columns in columns_of.values()]
