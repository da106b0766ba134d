"""TF-IDF weights of the word and character n-grams of each text column."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer
from bakeoff.plugins.preprocessors.text import ngrams

Reader = Callable[[Sequence[str]], ngrams.Ngrams]

SAMPLED_CHARACTERS = 2_000_000
"""A vocabulary is learnt from a sample of about this much text."""
BATCH_CHARACTERS = 100_000

SPELLED_CHARACTERS = 6_000_000
"""Character n-grams are many, so in a large table they come from the start of each text only."""

NORM = 3.0
"""The length of each text's vector. At the usual 1, a whole text would count for no more than one
standardised column, and default penalties would be far too strong."""


class Tfidf(Transformer):
    """Takes an object array of strings, and gives a CSR matrix.

    Each column has a vocabulary of words and one of character n-grams. Together they have at most
    `max_terms` terms; by default that grows with the rows, from 10,000 to 60,000.
    """

    def __init__(self, max_terms: int | None = None, seed: int = 0) -> None:
        self.max_terms = max_terms
        self.seed = seed

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: np.ndarray, y: Any = None) -> sparse.csr_matrix:
        self.spelled_ = int(np.clip(SPELLED_CHARACTERS // X.size, 30, 1000))
        terms = self.max_terms or int(np.clip(4 * len(X), 10_000, 60_000))
        size, rng = max(terms // (2 * X.shape[1]), 1), np.random.default_rng(self.seed)
        learnt = [_learn(read, texts, size, rng) for read, texts in self._views(X)]
        hashes, idf, spellings, matrices = zip(*learnt, strict=True)
        self.hashes_, self.idf_ = np.concatenate(hashes), np.concatenate(idf)
        self.ends_ = np.cumsum([len(part) for part in hashes])
        self.spellings_ = "\n".join(spelling for part in spellings for spelling in part)
        return _side_by_side(matrices)

    def transform(self, X: np.ndarray) -> sparse.csr_matrix:
        hashes, idf = np.split(self.hashes_, self.ends_[:-1]), np.split(self.idf_, self.ends_[:-1])
        views = zip(self._views(X), hashes, idf, strict=True)
        return _side_by_side([_weigh_all(*view, *vocabulary) for view, *vocabulary in views])

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        if not len(self.hashes_):
            return [Feature(f"{columns[0].name} (no terms)", "term")]
        kinds = [f"{column.name} {kind}" for column in columns for kind in ("word", "letters")]
        owners = np.repeat(np.arange(len(kinds)), np.diff(self.ends_, prepend=0)).tolist()
        terms = zip(owners, self.spellings_.split("\n"), strict=True)
        return [Feature(f'{kinds[owner]} "{spelling}"', "term") for owner, spelling in terms]

    def _views(self, X: np.ndarray) -> Iterator[tuple[Reader, list[str]]]:
        for column in X.T:
            texts = ngrams.tidy(column)
            yield ngrams.words, texts
            yield ngrams.characters, [text[: self.spelled_] for text in texts]


def _learn(
    read: Reader, texts: list[str], size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, list[str], sparse.csr_matrix]:
    """The hashes, IDF and spellings of the commonest n-grams, and the weights of these texts."""
    sample = texts
    if _lengths(texts).sum() > SAMPLED_CHARACTERS:
        order = rng.permutation(len(texts))
        chosen = order[np.cumsum(_lengths(texts)[order]) <= SAMPLED_CHARACTERS]
        sample = [texts[row] for row in chosen]
    found = read(sample)
    counts = ngrams.count(found)
    shared = np.flatnonzero(counts.texts > 1)
    kept = np.sort(shared[np.argsort(-counts.texts[shared], kind="stable")[:size]])
    hashes = counts.hashes[kept]
    idf = (1 + np.log((1 + len(sample)) / (1 + counts.texts[kept]))).astype(np.float32)
    if sample is texts:
        matrix = _weigh(counts, len(texts), hashes, idf)
    else:
        matrix = _weigh_all(read, texts, hashes, idf)
    return hashes, idf, found.spell(counts.examples[kept]), matrix


def _weigh_all(
    read: Reader, texts: list[str], hashes: np.ndarray, idf: np.ndarray
) -> sparse.csr_matrix:
    """In batches, so that time is linear and the work in hand stays small."""
    cuts = np.flatnonzero(np.diff(np.cumsum(_lengths(texts)) // BATCH_CHARACTERS)) + 1
    batches = (texts[a:b] for a, b in zip([0, *cuts], [*cuts, len(texts)], strict=True))
    matrices = [_weigh(ngrams.count(read(batch)), len(batch), hashes, idf) for batch in batches]
    return sparse.vstack(matrices, format="csr")


def _weigh(
    counts: ngrams.Counts, rows: int, hashes: np.ndarray, idf: np.ndarray
) -> sparse.csr_matrix:
    if not len(hashes):
        return sparse.csr_matrix((rows, 0), dtype=np.float32)
    column = np.minimum(np.searchsorted(hashes, counts.hashes), len(hashes) - 1)
    known = hashes[column] == counts.hashes
    texts = np.zeros(len(hashes), np.int64)
    texts[column[known]] = counts.texts[known]
    entries = np.repeat(known, counts.texts)
    row = counts.rows[entries]
    values = (1 + np.log(counts.counts[entries].astype(np.float32))) * np.repeat(idf, texts)
    values *= NORM / np.sqrt(np.bincount(row, values**2)).astype(np.float32)[row]
    starts = np.append(0, np.cumsum(texts))
    return sparse.csc_matrix((values, row, starts), shape=(rows, len(hashes))).tocsr()


def _lengths(texts: list[str]) -> np.ndarray:
    """With the padding and separator that each text is given."""
    return np.fromiter(map(len, texts), np.int64, len(texts)) + 3


def _side_by_side(matrices: Sequence[sparse.csr_matrix]) -> sparse.csr_matrix:
    joined = sparse.hstack(matrices, format="csr")
    # A table may have no other column, and an estimator needs one.
    return joined if joined.shape[1] else sparse.csr_matrix((joined.shape[0], 1), dtype=np.float32)
