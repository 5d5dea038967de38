import pickle

import numpy as np
import pytest

import trilemma


def compute_pair_weights(p, r, K):
    return 2 * (p / (1 + np.exp(r[None, :] - r[:, None]))).sum(axis=1)


def curate_pairs(p, r, K):
    return p * compute_pair_weights(p, r, K)


def test_correct_functions_have_no_discrepancy():
    assert trilemma.compare_curation(curate_pairs, max_pool=2, trials=50) is None
    assert trilemma.compare_weights(compute_pair_weights, max_pool=2, trials=50) is None


def test_discrepancy_is_shrunk_and_reproduces():
    discrepancy = pickle.loads(pickle.dumps(trilemma.compare_curation(curate_pairs)))
    p, r, K = discrepancy.p, discrepancy.r, discrepancy.K
    assert (len(p), K) == (2, 3)
    assert np.abs(curate_pairs(p, r, K) - p * trilemma.compute_weights(p, r, K).lo).max() > 1e-9
    assert "K = 3: at state" in str(discrepancy)


@pytest.mark.parametrize("function, fault", [
    (lambda p, r, K: p * np.nan, "gives nan"), (lambda p, r, K: p[1:], "1 values for 2 states"),
    (lambda p, r, K: 1 // 0, "ZeroDivisionError"), (lambda p, r, K: None, "shape"),
    (lambda p, r, K: p * 1j, "complex")])
def test_invalid_results_are_discrepancies(function, fault):
    assert fault in trilemma.compare_curation(function).fault


def test_keyboard_interrupt_is_not_a_discrepancy():
    def raise_interrupt(p, r, K):
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt):
        trilemma.compare_curation(raise_interrupt)


@pytest.mark.parametrize("options", [{"trials": 0}, {"trials": None}, {"absolute": -1.0},
                                     {"max_states": 1}, {"seed": False}])
def test_invalid_options(options):
    with pytest.raises(trilemma.InputError):
        trilemma.compare_curation(curate_pairs, **options)
