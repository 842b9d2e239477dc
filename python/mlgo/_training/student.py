"""Grows one small tree that picks, for each shape, a candidate of low regret.

scikit-learn proposes a large tree that separates shapes whose regrets differ. That is a good
look-ahead but the wrong goal, since most such differences are among losers. So the tree is then
pruned, and each of its tests chosen again, on the regret of the candidates that it picks.
"""

import math

import numpy as np

from mlgo._optional import needs
from mlgo._training.arrays import Floats, Ints
from mlgo._training.tree import Node, Tree

with needs("scikit-learn", "training"):
    from sklearn.tree import DecisionTreeRegressor

_ROWS_PER_PROPOSED_LEAF = 20
_REFINEMENTS = 2


def grow(
    features: Floats, regret: Floats, weights: Floats, leaf_price: float, max_leaves: int, seed: int
) -> Tree:
    """Minimises the weighted sum of the regret, plus `leaf_price` for each leaf."""
    proposal = DecisionTreeRegressor(
        max_leaf_nodes=max(2, len(features) // _ROWS_PER_PROPOSED_LEAF),
        min_samples_leaf=5,
        random_state=seed,
    )
    tree = Tree.from_sklearn(proposal.fit(features, regret))
    cost = regret * weights[:, None]
    for _ in range(_REFINEMENTS):
        # A lower price at first spares branches that only need a better test.
        tree = _prune(tree, features, cost, leaf_price / 3)
        _refine(tree, features, cost)
        tree = _without_idle_tests(tree, features)
    tree = _prune(tree, features, cost, leaf_price)
    while tree.leaf_count > max_leaves:
        leaf_price *= 1.1
        tree = _prune(tree, features, cost, leaf_price)
    _round_thresholds(tree, features)
    return tree


def node_costs(tree: Tree, features: Floats, cost: Floats) -> Floats:
    """What each candidate would cost at each node, were that node a leaf."""
    totals = np.zeros((len(tree.nodes), cost.shape[1]))
    rows_at = tree.partition(features)
    for at, node in reversed(list(enumerate(tree.nodes))):
        if node.is_leaf:
            totals[at] = cost[rows_at[at]].sum(axis=0)
        else:
            totals[at] = totals[node.if_true] + totals[node.if_false]
    return totals


def _prune(tree: Tree, features: Floats, cost: Floats, leaf_price: float) -> Tree:
    """The best subtree at this price, with each leaf labelled by its cheapest candidate."""
    totals = node_costs(tree, features, cost)
    least = totals.min(axis=1)
    nodes = list(tree.nodes)
    for at, node in reversed(list(enumerate(nodes))):
        split = math.inf if node.is_leaf else least[node.if_true] + least[node.if_false]
        if split + leaf_price < least[at]:
            least[at] = split + leaf_price
        else:
            nodes[at] = Node(int(totals[at].argmin()))
    return Tree(nodes).compacted()


def _refine(tree: Tree, features: Floats, cost: Floats) -> None:
    """From the root down, gives each branch the best test for the two subtrees that it has."""
    label, feature, threshold, if_true, if_false, _ = map(np.array, zip(*tree.nodes, strict=True))

    def cost_below(start: int, rows: Ints) -> Floats:
        at = np.full(len(rows), start)
        moving = np.flatnonzero(label[at] < 0)
        while len(moving):
            here = at[moving]
            holds = features[rows[moving], feature[here]] <= threshold[here]
            at[moving] = np.where(holds, if_true[here], if_false[here])
            moving = moving[label[at[moving]] < 0]
        return np.asarray(cost[rows, label[at]])

    pending: list[tuple[int, Ints]] = [(0, np.arange(len(features)))]
    while pending:
        at, rows = pending.pop()
        node = tree.nodes[at]
        if not node.is_leaf:
            extra = cost_below(node.if_true, rows) - cost_below(node.if_false, rows)
            tree.nodes[at] = node = _best_test(node, features[rows[extra != 0]], extra[extra != 0])
            holds = features[rows, node.feature] <= node.threshold
            pending += [(node.if_true, rows[holds]), (node.if_false, rows[~holds])]


def _without_idle_tests(tree: Tree, features: Floats) -> Tree:
    """Drops the tests that send every row the same way, as refining their ancestors leaves some."""
    rows_at = tree.partition(features)
    nodes = list(tree.nodes)
    for at, node in reversed(list(enumerate(nodes))):
        if not node.is_leaf and not len(rows_at[node.if_true]):
            nodes[at] = nodes[node.if_false]
        elif not node.is_leaf and not len(rows_at[node.if_false]):
            nodes[at] = nodes[node.if_true]
    return Tree(nodes).compacted()


def _best_test(node: Node, features: Floats, extra_if_true: Floats) -> Node:
    least = extra_if_true[features[:, node.feature] <= node.threshold].sum(dtype=float)
    for feature, values in enumerate(features.T):
        distinct, rank = np.unique(values, return_inverse=True)
        totals = np.bincount(rank, extra_if_true).cumsum()[:-1]
        if len(totals) and totals.min() < least - 1e-6:
            cut = totals.argmin()
            least = totals[cut]
            threshold = _roundest(float(distinct[cut]), float(distinct[cut + 1]))
            node = node._replace(feature=feature, threshold=threshold)
    return node


def _round_thresholds(tree: Tree, features: Floats) -> None:
    """Makes the file easier to read, and sends every row the way that it went before."""
    rows_at = tree.partition(features)
    for at, node in enumerate(tree.nodes):
        if not node.is_leaf:
            low = features[rows_at[node.if_true], node.feature].max()
            high = features[rows_at[node.if_false], node.feature].min()
            tree.nodes[at] = node._replace(threshold=_roundest(float(low), float(high)))


def _roundest(low: float, high: float) -> float:
    """A float32 in [low, high) with few digits, near the middle on a log scale."""
    middle = math.sqrt(low * high)
    for digits in range(8):
        threshold = float(np.float32(f"{middle:.{digits}e}"))
        if low <= threshold < high:
            return threshold
    return low
