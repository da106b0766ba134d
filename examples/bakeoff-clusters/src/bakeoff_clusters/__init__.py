"""Adds each row's distances to k-means centres, with which a linear model can draw curves."""

from bakeoff import Int, Preprocessor, hookimpl


def build(params, task):
    from sklearn.cluster import KMeans
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    centres = KMeans(min(params["centres"], task.rows), random_state=task.seed)
    return make_pipeline(centres, StandardScaler())


@hookimpl
def bakeoff_preprocessors():
    return [
        Preprocessor(
            name="clusters",
            description="Distances to k-means centres, beside the columns",
            build=build,
            space={"centres": Int(2, 64, default=8, log=True)},
            keeps=True,
        )
    ]
