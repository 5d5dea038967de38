import itertools
import math
import pickle
from decimal import Decimal, localcontext
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas
import pytest

import trilemma


def enumerate_weights(masses, rewards, pool_size):
    """The definition of H, to 400 digits."""
    with localcontext() as context:
        context.prec = 400

        def convert_numbers(values):
            return [Decimal(x.numerator) / x.denominator for x in map(Fraction, values)]
        p = convert_numbers(masses)
        w = [reward.exp() for reward in convert_numbers(rewards)]
        pools = list(itertools.product(range(len(p)), repeat=pool_size - 1))
        return [pool_size * sum(math.prod(p[y] / sum(p) for y in pool) * w[x]
                                / (w[x] + sum(w[y] for y in pool)) for pool in pools)
                for x in range(len(p))]


def require_containment(weights, expected_values):
    for lo, expected, hi in zip(weights.lo, expected_values, weights.hi, strict=True):
        assert Decimal(lo) <= expected <= Decimal(hi)


@pytest.mark.parametrize("bits", [1, 40, 44, 45, 50, 200])
@pytest.mark.parametrize("scale", [1e-9, 3, 200])
def test_weights_contain_the_definition(bits, scale):
    random = np.random.default_rng(bits)
    for pool_size in (2, 3):
        p, r = np.append(random.random(3), 0), scale * random.uniform(-1, 1, 4)
        weights = trilemma.compute_weights(p, r, pool_size, bits=bits)
        require_containment(weights, enumerate_weights(p, r, pool_size))
        assert np.all(weights.hi - weights.lo <= 2.0**-min(bits, 50) * weights.lo)


def test_weights_beyond_doubles():
    weights = trilemma.compute_weights([1, 0], [0, -1000], 2, bits=100)
    assert (weights.lo[1], weights.hi[1]) == (0, 5e-324)
    enclosure = weights.list_enclosures()[1]
    assert enumerate_weights([1, 0], [0, -1000], 2)[1] in enclosure
    assert enclosure.hi_decimal / enclosure.lo_decimal - 1 < Decimal(2)**-90


def test_large_weights_have_mean_one():
    random = np.random.default_rng(1)
    p, r = random.dirichlet(np.ones(50_000)), random.normal(size=50_000)
    for pool_size in (8, 1e6, math.inf):
        weights = trilemma.compute_weights(p, r, pool_size)
        assert math.fsum(p * weights.lo) < math.fsum(p) < math.fsum(p * weights.hi)


@pytest.mark.parametrize("rewards", [
    [3, 0, 1], (3.0, 0, True), [Fraction(3), Decimal(0), "1"], [np.int8(3), np.float32(0), 1],
    *(np.array([3, 0, 1], dtype) for dtype in
      ["i1", "u8", "f2", "f4", ">f8", ">i4", np.longdouble, object]),
    np.array([1., 9, 0, 9, 3])[::-2], np.array([[3., 9], [0, 9], [1, 9]])[:, 0],
    np.frombuffer(b"\0" + np.array([3., 0, 1]).tobytes(), offset=1), np.ma.array([3, 0, 1]),
    pandas.Series([3, 0, 1], dtype="Int64"), {"a": 3, "b": 0, "c": 1}])
def test_input_types(rewards):
    require_containment(trilemma.compute_weights(range(1, 4), rewards, np.int64(2)),
                        enumerate_weights([1, 2, 3], [3, 0, 1], 2))


@pytest.mark.parametrize("rewards, expected_rewards", [
    ([0.1, 0], [Fraction(0.1), 0]),
    (np.array([0.1, 0], np.float32), [Fraction(13421773, 2**27), 0]),
    ([Fraction(1, 10), 0.0], [Fraction(1, 10), 0]),
    ([Fraction(10**5000 + 1, 10**5000), 0], [1, 0]),
    (["sqrt(2) * sqrt(8)", trilemma.Expression("exp(0)")], [4, 1]),
    ([2**60 + 1, float(2**60)], [1, 0]),
    (np.array([2**63 + 1, 2**63], np.uint64), [1, 0]),
    (np.array([2**60 + 1, 2**60], np.longdouble), [1, 0])])
def test_inputs_are_not_rounded(rewards, expected_rewards):
    enclosure = trilemma.compute_weights(None, rewards, 2, bits=200).list_enclosures()[0]
    assert enumerate_weights([1, 1], expected_rewards, 2)[0] in enclosure


@pytest.mark.parametrize("p, r, pool_size, message", [
    ([1, 1], [0, math.nan], 2, r'r\[1\]: "nan" is not a number'),
    ([1, math.inf], [Fraction(1), 0], 2, r'p\[1\]: "inf" is not a number'),
    ([1, 1], [Fraction(1), math.inf], 2, r'r\[1\]: "inf" is not a number'),
    ([1, 1], [0, None], 2, r"r\[1\]"), ([1, 1], ["high", "low"], 2, r"r\[0\]"),
    ([1, 1], ["1,000", "0"], 2, r"r\[0\]"), ([1, 1], ["1/0", "0"], 2, r"r\[0\]"),
    ([1, 1], [0, [1]], 2, r"r\[1\]"), ([1, 1], np.ma.array([0, 1], mask=[0, 1]), 2, r"r\[1\]"),
    ([1, 1], pandas.Series([0, None], dtype="Float64"), 2, r"r\[1\]"),
    ([1, 1], np.array([1j, 0]), 2, "dtype is complex128"), ([1, 1], np.eye(2), 2, "shape"),
    ([1, 1], 3, 2, "one number for each state"), ([1, 1], None, 2, "r is required"),
    ([1, -1], [0, 1], 2, "mass of state 1 is negative"), ([0, 0], [0, 1], 2, "every starting mass"),
    ([1], [0, 1], 2, "p has 1 values, but r has 2"), ([], [], 2, "at least one state"),
    ([1, 1], [0, 1], 1, "-K: a pool size must be"), ([1, 1], [0, 1], 2.5, "not 2.5"),
    ([1, 1], [0, 1], None, "-K is required"), ([1, 1], [0, 1e9], 2, "differ by at most 1e8"),
    ({"a": 1, "b": 1}, {"a": 0, "c": 1}, 2, "other states"),
    (pandas.Series(1, list("aab")), pandas.Series(1, list("aba")), 2, "label is repeated")])
def test_invalid_inputs(p, r, pool_size, message):
    with pytest.raises(trilemma.InputError, match=message):
        trilemma.compute_weights(p, r, pool_size)


def test_series_are_aligned_by_label(scores):
    expected = trilemma.compute_weights(scores.p0, scores.r_O, 3).to_frame()
    assert list(expected.index) == list(scores.index)
    assert trilemma.compute_weights(scores.p0, scores.r_O[::-1], 3).to_frame().equals(expected)


def test_states_keep_their_labels():
    def get_support(labels):
        rewards = [0, 2, 1] if labels is None else pandas.Series([0, 2, 1], labels)
        return trilemma.run_game(rewards, rewards, 2, 2).limit.support
    assert get_support(None) == get_support(range(3)) == [1]
    assert get_support(range(10, 40, 10)) == [20]
    assert get_support([("a", 1), ("a", 2), ("b", 1)]) == [("a", 2)]
    assert get_support(["a", "\udcff", "b"]) == ["\udcff"]
    assert get_support(["é", "<b>\0", "x"]) == ["<b>\0"]


def test_run_game_equals_the_program(scores, read_program_json):
    game = trilemma.run_game(r_O=scores.r_O, r_P=scores.r_P, p0=scores.p0, K=8, M=8, rounds=20)
    assert game.limit.decided and game.limit.support == ["thorough"] and game.limit.reason is None
    assert list(Path().iterdir()) == []
    scores.to_csv("scores.csv")
    expected = read_program_json("run", "scores.csv", "-K", 8, "-M", 8, "--rounds", 20,
                                 "--show", "all")
    assert float(game.limit.rate) == pytest.approx(float(expected["limit"]["rate"]["lo"]), 1e-11)
    assert game.limit.rho == Decimal(expected["limit"]["rho"])
    frame, lower, upper = (game.to_frame(endpoint) for endpoint in (None, "lo", "hi"))
    assert list(frame.index) == list(range(21)) and list(frame.columns) == list(scores.index)
    assert np.all(lower <= frame) and np.all(frame <= upper) and np.all(lower[1:] < upper[1:])
    expected_masses = [[float(state["mass"]["lo"]) for state in row["states"]]
                       for row in expected["rounds"]]
    np.testing.assert_allclose(frame, expected_masses, rtol=1e-11)
    np.testing.assert_allclose(game.masses, expected_masses[-1], rtol=1e-11)
    np.testing.assert_allclose(game.to_frame(observables=True).entropy,
                               [float(row["entropy"]["lo"]) for row in expected["rounds"]], 1e-9)
    assert game.to_frame(top=1, every=10).shape == (3, 1)


def test_run_game_saves_a_certificate_on_request():
    game = trilemma.run_game([1, 0], [1, 0], 2, 2, output_directory="out")
    assert trilemma.verify_certificate(game.limit.certificate).verdict == "proved"
    game.to_frame()
    assert [path.name for path in Path("out").iterdir()] == ["game_limit.json"]


def test_later_changes_of_the_input_have_no_effect():
    rewards = np.array([1.0, 0])
    game = trilemma.run_game(rewards, rewards, 2, 2)
    rewards[1] = 5
    assert game.to_frame().iloc[-1].idxmax() == 0


def test_timeout_gives_a_partial_run_and_a_warning():
    with pytest.warns(trilemma.TrilemmaWarning, match="stopped after round") as warnings:
        game = trilemma.run_game([0, 0.5, 1], [1, 0.5, 0], 64, 64, p0=[1, 2, 3], rounds=10**6,
                                 bits=200, time=1, limit=False)
    assert game.round < 10**6 and game.limit is None and warnings[0].filename == __file__


def test_audit_game(scores):
    audit = trilemma.audit_game(scores.r_O, scores.r_P, 8, 8, p0=scores.p0, delta=Fraction(1, 100))
    assert (audit.regime, audit.A_O, audit.K) == ("disjoint", ["terse"], 8)
    assert Fraction(3, 8) in audit.constants.Delta_O and audit.limit.support == ["thorough"]
    sweep = trilemma.audit_game(scores.r_O, scores.r_P, M=8, sweep={"K": [2, 1e3, math.inf]})
    assert sweep.to_frame().K.tolist() == [2, 1000, math.inf]


def test_simulate_game_equals_the_program(scores, read_program_json):
    simulation = trilemma.simulate_game(scores.r_O, scores.r_P, 4, 4, p0=scores.p0, rounds=3,
                                        batch=50, replicates=5, seed=7, dataset="accumulate")
    scores.to_csv("scores.csv")
    expected = read_program_json("simulate", "scores.csv", "-K", 4, "-M", 4, "--rounds", 3,
                                 "--batch=50", "--replicates=5", "--seed=7", "--dataset=accumulate")
    assert simulation.to_frame()["mean"].tolist() == [
        row["mean"] for state in expected["states"] for row in state["rounds"]]


@pytest.mark.parametrize("call", [trilemma.run_game, trilemma.audit_game, trilemma.simulate_game])
def test_game_results_pickle_and_display(call):
    rewards = pandas.Series([1, 0], ["<i>first", "second"])
    result = call(rewards, rewards, 2, 2)
    restored = pickle.loads(pickle.dumps(result))
    assert restored == result and repr(restored) == repr(result)
    assert restored.to_frame().equals(result.to_frame())
    assert "<svg" in restored._repr_html_() and "&lt;i&gt;first" in restored.to_html()


def test_weights_pickle():
    weights = trilemma.compute_weights([1, 3], ["log(8)", 0], 2)
    restored = pickle.loads(pickle.dumps(weights))
    assert restored.lo[0] < Fraction(19, 12) < restored.hi[0]
    assert Fraction(19, 12) in restored.list_enclosures()[0]
