"""From one table of timings to its gemm-type tree and config trees."""

from dataclasses import dataclass

import numpy as np

from mlgo import _core
from mlgo._training.arrays import Floats, Ints, Mask
from mlgo._training.options import Options
from mlgo._training.pins import pinned
from mlgo._training.portfolio import choose_portfolio
from mlgo._training.probes import WIDEST_ACCESS, draw_probes
from mlgo._training.student import grow, node_costs
from mlgo._training.teacher import estimate_regret
from mlgo._training.timings import Timings
from mlgo._training.tree import Node, Tree

_FEWEST_PROBES = 2000
#: Past this many shapes, a tree of bounded size gains little from more probes, so few are added.
_AMPLE_SHAPES = 2500
_LATER_PROBES_PER_SHAPE = 5
#: A measured shape weighs this share of the probes around it.
_MEASURED_WEIGHT = 0.08
#: A leaf must save as much regret as this share of one shape's speed.
_LEAF_PRICE = 0.003
#: A measured shape is pinned to its winner if the trees would lose more than this share.
_PIN_ABOVE = 0.01


@dataclass(frozen=True)
class TreeSet:
    """The trees of one device, data type and RHS use."""

    portfolio: Timings
    gemm_type: Tree  #: Its labels are families.
    configs: dict[int, Tree]  #: By family. Their labels are the portfolio's candidates.
    picks: Ints  #: The candidate that the trees give each of the portfolio's shapes.


def fit(timings: Timings, options: Options) -> TreeSet:
    """Learns one tree over all families, then splits it into the four that the format has.

    Together they answer exactly as the one did, so none is trained on another's mistakes.
    """
    rng = np.random.default_rng(options.seed)
    portfolio = choose_portfolio(timings, options.max_kernels)
    shapes, tempered = portfolio.shapes, portfolio.tempered_weights

    probes = draw_probes(shapes, tempered, _probe_count(len(shapes), options.probes), rng)
    features = _features(portfolio, np.concatenate([shapes, probes]))
    regret = estimate_regret(portfolio, probes, rng)
    shape_weight = len(probes) / len(shapes)
    weights = np.ones(len(features), np.float32)
    weights[: len(shapes)] = _MEASURED_WEIGHT * shape_weight * tempered
    leaf_price, seed = _LEAF_PRICE * shape_weight, int(rng.integers(2**31))
    joint = grow(features, regret, weights, leaf_price, options.max_leaves, seed)

    costs = node_costs(joint, features, regret * weights[:, None])
    measured = features[: len(shapes)]
    picks = joint.labels(measured)
    if options.pins:
        picks = _winners_where_missed(picks, measured, portfolio)
    family_of = np.array([candidate.family for candidate in portfolio.candidates])
    configs = {}
    for family in np.unique(family_of).tolist():
        ours = family_of[picks] == family
        tree = _config_tree(joint, costs, family_of == family)
        configs[family] = pinned(tree, measured[ours], picks[ours])
    gemm_type = pinned(_gemm_type_tree(joint, family_of), measured, family_of[picks])
    return TreeSet(portfolio, gemm_type, configs, picks)


def _features(portfolio: Timings, shapes: Ints) -> Floats:
    features = _core.features(shapes)
    first_alignment = _core.FEATURES.index("align_n")
    # Trees with no launch parameters are for Arm Compute Library, which cannot test alignment.
    widest = WIDEST_ACCESS if portfolio.has_launch_parameters else 1
    alignments = features[:, first_alignment:]
    np.minimum(alignments, widest, out=alignments)
    return features


def _probe_count(shapes: int, each: int) -> int:
    ample = each * _AMPLE_SHAPES + _LATER_PROBES_PER_SHAPE * shapes
    return max(min(each * shapes, ample), _FEWEST_PROBES)


def _winners_where_missed(picks: Ints, features: Floats, portfolio: Timings) -> Ints:
    will_do = portfolio.times[np.arange(len(picks)), picks] <= portfolio.best * (1 + _PIN_ABOVE)
    wanted = np.where(will_do, picks, portfolio.times.argmin(axis=1))
    # Sizes above 2²⁴ can be equal in float32, and no tree can then tell them apart.
    _, first, twin = np.unique(features, axis=0, return_index=True, return_inverse=True)
    return wanted[first[twin.reshape(-1)]]


def _gemm_type_tree(joint: Tree, family_of: Ints) -> Tree:
    nodes = [Node(int(family_of[node.label])) if node.is_leaf else node for node in joint.nodes]
    return Tree(nodes).compacted()


def _config_tree(joint: Tree, costs: Floats, in_family: Mask) -> Tree:
    """Where other families take over, one leaf holds this family's best candidate."""
    best = np.where(in_family, costs, np.inf).argmin(axis=1)
    nodes = list(joint.nodes)
    reached = [False] * len(nodes)
    for at, node in reversed(list(enumerate(nodes))):
        if node.is_leaf:
            reached[at] = bool(in_family[node.label])
        else:
            reached[at] = reached[node.if_true] or reached[node.if_false]
        if not reached[at]:
            nodes[at] = Node(int(best[at]))
    return Tree(nodes).compacted()
