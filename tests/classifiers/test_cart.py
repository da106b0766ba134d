import numpy as np

from bakeoff import Feature, Task
from bakeoff.plugins.classifiers.cart import build_subsets
from families import fitted


def test_pruning_removes_the_branches_that_fit_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 5))
    y = ((X[:, 3] > 0) ^ (rng.random(2000) < 0.1)).astype(int)
    pruned, grown = fitted("cart", X, y), fitted("cart", X, y, {"ccp_alpha": 0})
    assert pruned.get_n_leaves() == 2
    assert pruned.tree_.feature[0] == 3
    assert grown.get_n_leaves() > 30


def test_a_parameter_outside_the_space_reaches_the_tree():
    X = np.arange(200.0)[:, None]
    assert fitted("cart", X, np.arange(200) // 50, {"max_leaf_nodes": 3}).get_n_leaves() == 3


def test_it_prints_its_tree_with_the_names_of_columns_and_classes():
    X = np.arange(100.0)[:, None]
    text = fitted("cart", X, np.arange(100) // 50).describe(["low", "high"])
    assert text.splitlines()[:2] == ["|--- x0 <= 49.5000", "|   |--- class: low"]


def test_a_category_gets_a_flag_for_each_split_that_one_hot_lacks():
    columns = (Feature("sex", "category", ("f", "m")), Feature("size", "category", tuple("SMLX")))
    X = np.array([[0, 0], [1, 1], [0, 2], [1, 3], [0, np.nan]])
    subsets = build_subsets({}, Task(5, 2, columns)).fit(X)
    names = [flag.name for flag in subsets.describe(columns)]
    assert names == ["size in {S, M}", "size in {S, L}", "size in {M, L}"]
    assert subsets.transform(X).tolist() == [[1, 1, 0], [1, 0, 1], [0, 1, 1], [0, 0, 0], [0, 0, 0]]
