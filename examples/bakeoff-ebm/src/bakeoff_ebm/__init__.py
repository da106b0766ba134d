"""The Explainable Boosting Machine (Nori and others, 2019): a sum of curves and of pair terms."""

from bakeoff import Classifier, Float, Int, hookimpl


def build(params, task):
    from interpret.glassbox import ExplainableBoostingClassifier

    types = ["nominal" if column.kind == "category" else "continuous" for column in task.columns]
    # One job keeps the fit in this process, where the deadline can be asked.
    return ExplainableBoostingClassifier(
        feature_types=types, n_jobs=1, random_state=task.seed, **params
    )


def fit(estimator, X, y, weights, watch):
    def time_is_up(bag, steps, has_progressed, best_score):
        # Bags are averaged, so each gets an equal share of the time.
        return watch.used() >= (bag + 1) / estimator.outer_bags

    estimator.set_params(callback=time_is_up).fit(X, y, sample_weight=weights)
    # A function cannot be saved with the model.
    estimator.set_params(callback=None)


@hookimpl
def bakeoff_classifiers():
    return [
        Classifier(
            name="ebm",
            description="Explainable Boosting Machine, from InterpretML",
            build=build,
            # Fewer bags and pairs than InterpretML's defaults, since Bakeoff averages its folds.
            space={
                "learning_rate": Float(0.005, 0.2, default=0.03, log=True),
                "max_leaves": Int(2, 4, default=2),
                "interactions": Int(0, 20, default=0),
                "outer_bags": Int(1, 4, default=1),
            },
            preprocessors=("",),
            requires=("interpret",),
            install="pip install interpret-core",
            fit=fit,
            trusted=("interpret.glassbox",),
        )
    ]
