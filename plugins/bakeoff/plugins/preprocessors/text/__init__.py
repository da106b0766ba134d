"""Free text as sparse terms, and those as a few dense numbers for the families that need them."""

from typing import Any

from bakeoff import Preprocessor, Task, hookimpl
from bakeoff.contract.space import Params


def build_tfidf(params: Params, task: Task) -> Any:
    from bakeoff.plugins.preprocessors.text.tfidf import Tfidf

    return Tfidf(**{"seed": task.seed, **params})


def build_svd(params: Params, task: Task) -> Any:
    from bakeoff.plugins.preprocessors.text.topics import Topics

    return Topics(**{"seed": task.seed, **params})


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    return [
        Preprocessor(
            "tfidf",
            build_tfidf,
            takes=("text",),
            use="always",
            description="TF-IDF weights of word and character n-grams",
        ),
        Preprocessor(
            "svd",
            build_svd,
            takes=("term",),
            use="dense",
            description="Terms reduced to their main directions and the most telling few",
        ),
    ]
