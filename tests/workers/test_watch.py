import numpy as np

from bakeoff.workers.watch import CrossStop, Replay


def test_stopping_on_noise_does_not_flatter_the_honest_predictions():
    random, rows = np.random.default_rng(0), 100
    picked, honest = [], []
    for _ in range(60):
        y = random.integers(2, size=rows)
        watch = CrossStop(None, None, y, np.ones(rows), np.arange(rows) % 5)
        for _ in range(50):
            watch.report(random.dirichlet([8, 8], rows))
        picked.append((watch.best.argmax(axis=1) == y).mean())
        honest.append((watch.honest.argmax(axis=1) == y).mean())
    assert np.mean(picked) > 0.56
    assert abs(np.mean(honest) - 0.5) < 0.02


def test_the_best_report_is_the_one_with_the_lowest_loss():
    watch = CrossStop(None, None, np.ones(4, int), np.ones(4), np.array([0, 0, 1, 1]))
    answers = [watch.report(np.tile([1 - p, p], (4, 1))) for p in (0.5, 0.8, 0.7)]
    assert answers == [True, True, False] and watch.rounds == 2 and watch.used() == 0
    np.testing.assert_allclose(watch.honest[:, 1], 0.8)


def test_a_replay_ends_after_as_many_reports_as_before():
    watch = Replay(None, None, rounds=4)
    assert [(watch.report(None), watch.used()) for _ in range(4)][-2:] == [(True, 0.75), (True, 1)]
