import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from bakeoff.data.rows import Rows
from bakeoff.scoring.blend import Blend, fit_blend
from bakeoff.scoring.pooling import (
    Truth,
    calibrate,
    calibration_terms,
    fit_calibration,
    fit_pool,
    pool,
)


def world(rows=4000, classes=3, seed=0):
    """Two independent sources of evidence, and labels drawn from their sum."""
    random = np.random.default_rng(seed)
    halves = random.normal(size=(2, classes, rows))
    y = (halves.sum(axis=0) + random.gumbel(size=(classes, rows))).argmax(axis=0)
    return halves, Truth(Rows(y, classes))


def blend_of(raw, truth, slow=()):
    prior = truth.rows.prior()
    calibrations = np.array([fit_calibration(calibration_terms(p, prior), truth) for p in raw])
    return fit_blend(raw, calibrations, truth, prior, slow)


def test_newtons_method_finds_the_bounded_optimum():
    halves, truth = world(600)
    logits = np.stack([halves[0], -halves[1], halves[1] + halves[0], np.ones_like(halves[0])])

    def loss(weights):
        return truth.loss(pool(logits, weights)) + weights @ weights / 2 / 600

    bounds = [(0, None)] * 3 + [(None, None)]
    expected = minimize(loss, np.zeros(4), bounds=bounds)
    found = fit_pool(logits, truth, np.zeros(4), 1.0)
    assert found[1] == 0 and loss(found) == pytest.approx(expected.fun, rel=1e-3)


@pytest.mark.parametrize("temperature", [0.3, 4])
def test_calibration_undoes_a_wrong_temperature(temperature):
    halves, truth = world()
    right, wrong = (softmax(halves.sum(axis=0) / t, axis=0) for t in (1, temperature))
    prior = truth.rows.prior()
    mended = calibrate(wrong, fit_calibration(calibration_terms(wrong, prior), truth), prior)
    assert truth.loss(mended) == pytest.approx(truth.loss(right), abs=0.01)


def test_a_blend_beats_its_members_on_new_rows_and_leaves_out_noise():
    (halves, truth), (new_halves, new_truth) = world(), world(seed=1)
    noise = np.random.default_rng(2).normal(size=halves[0].shape)
    used, blend = blend_of([softmax(z, axis=0) for z in (halves[0], noise, halves[1])], truth)
    assert used == [0, 2]
    members = [softmax(z, axis=0) for z in new_halves]
    stored = Blend.from_json(blend.to_json())
    assert new_truth.loss(stored.apply(members)) < 0.85 * min(map(new_truth.loss, members))
    np.testing.assert_allclose(stored.apply(members).sum(axis=0), 1)


def test_a_few_rows_that_are_all_right_give_no_certainty():
    y = np.arange(6) % 2
    _, blend = blend_of([np.eye(2)[y].T], Truth(Rows(y, 2)))
    assert 0.01 < blend.apply([np.eye(2)]).min() < 0.1


def test_weights_count_as_repeated_rows():
    halves, truth = world(300)
    terms, weight = (
        calibration_terms(softmax(halves[0], axis=0), np.ones(3) / 3),
        np.arange(300) % 3,
    )
    repeated = np.repeat(np.arange(300), weight)
    by_weight = fit_calibration(terms, Truth(Rows(truth.rows.y, 3, weight.astype(float))))
    by_copies = fit_calibration(terms[:, :, repeated], Truth(truth.rows.take(repeated)))
    np.testing.assert_allclose(by_weight, by_copies, atol=1e-3)


def test_few_rows_keep_more_of_the_members_that_they_cannot_tell_apart():
    def members(rows):
        halves, truth = world(rows)
        noise = np.random.default_rng(1).normal(0, 0.05, (12, 3, rows))
        return len(blend_of(list(softmax(halves.sum(axis=0) + noise, axis=1)), truth)[0])

    assert members(200) >= 10 > members(50_000)


def test_a_slow_member_stays_only_if_it_knows_more():
    halves, truth = world(400)
    part, whole = softmax(halves[0], axis=0), softmax(halves.sum(axis=0), axis=0)
    assert blend_of([whole, whole], truth)[0] == [0, 1]
    assert blend_of([whole, whole], truth, slow=[0])[0] == [1]
    assert 0 in blend_of([whole, part], truth, slow=[0])[0]
