import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from bakeoff import Feature
from bakeoff.model.serial import Unpacker, pack
from bakeoff.plugins.preprocessors.text import ngrams, tfidf
from bakeoff.plugins.preprocessors.text.tfidf import Tfidf
from bakeoff.plugins.preprocessors.text.topics import Topics

NOTE = [Feature("note", "text")]


def column(texts):
    return np.array(texts, object).reshape(-1, 1)


def messages(count=400, alphabet="abcdefghij", space=" "):
    """Random words, among which one marks the class."""
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list(alphabet), 4)) for _ in range(300)]
    y = rng.integers(2, size=count)
    texts = [space.join(rng.permutation([words[label], *rng.choice(words[2:], 8)])) for label in y]
    return column(texts), y


def test_weights_agree_with_scikit_learn():
    X, _ = messages(100)
    ours = Tfidf(max_terms=10**6)
    matrix = ours.fit_transform(X).toarray()
    position = {feature.name: index for index, feature in enumerate(ours.describe(NOTE))}
    for kind, analyzer, lengths in (("word", "word", (1, 2)), ("letters", "char", (2, 4))):
        theirs = TfidfVectorizer(
            analyzer=analyzer, ngram_range=lengths, min_df=2, sublinear_tf=True
        )
        expected = theirs.fit_transform([f" {text} " for text in X[:, 0]]).toarray()
        same = [position.pop(f'note {kind} "{term}"') for term in theirs.get_feature_names_out()]
        np.testing.assert_allclose(matrix[:, same], tfidf.NORM * expected, atol=1e-5)
    assert not position


@pytest.mark.parametrize(
    ("alphabet", "space"),
    [
        ("абвгдежзик", " "),
        ("天地玄黄宇宙洪荒日月", ""),
        ("कखगघािीुेो", " "),
        ("😀😎🎉🔥💡🚀🌍🍕", ""),
    ],
)
def test_any_script_can_be_learnt(alphabet, space):
    X, y = messages(alphabet=alphabet, space=space)
    terms = Tfidf()
    model = LogisticRegression().fit(terms.fit_transform(X[:300]), y[:300])
    assert model.score(terms.transform(X[300:]), y[300:]) > 0.9


def test_case_spacing_and_unicode_form_do_not_matter():
    terms = Tfidf().fit(column(["café au lait"] * 2))
    plain, odd = terms.transform(column(["café au lait", " CAFE\u0301\tau\r\nＬait"])).toarray()
    assert plain.any() and (plain == odd).all()


def test_a_row_gets_the_same_numbers_alone_in_a_batch_and_after_saving(monkeypatch):
    monkeypatch.setattr(tfidf, "SAMPLED_CHARACTERS", 5000)
    monkeypatch.setattr(tfidf, "BATCH_CHARACTERS", 700)
    X, y = messages()
    X = np.hstack([X, X[::-1]])
    X[3] = "", "\x00\ud800\n"
    terms, topics = Tfidf(max_terms=500), Topics()
    matrix = terms.fit_transform(X)
    dense = topics.fit_transform(matrix, y)
    assert matrix.shape[1] <= 500
    terms, topics = Unpacker().unpack(pack((terms, topics))[1])
    for row in range(6):
        alone = terms.transform(X[[row]])
        assert (alone != matrix[row]).nnz == 0
        assert (topics.transform(alone) == dense[row]).all()
    assert topics.transform(terms.transform(X[:0])).shape == (0, dense.shape[1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "texts", [["", ""], ["a", "b"], ["?!", "?!"], ["the quick brown fox jumps over a lazy dog"] * 2]
)
def test_texts_with_few_or_no_terms_still_give_matrices(texts):
    terms, topics = Tfidf(), Topics()
    dense = topics.fit_transform(terms.fit_transform(column(texts)), np.arange(2))
    assert np.isfinite(dense).all()
    assert dense.shape[1] == len(topics.describe(terms.describe(NOTE))) > 0
    assert topics.transform(terms.transform(column(["new words"]))).shape == (1, dense.shape[1])


def test_the_dense_form_is_small_and_keeps_what_a_tree_needs():
    X, y = messages()
    terms, topics = Tfidf(), Topics()
    dense = topics.fit_transform(terms.fit_transform(X[:300]), y[:300])
    tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(dense, y[:300])
    assert tree.score(topics.transform(terms.transform(X[300:])), y[300:]) > 0.95
    assert dense.shape[1] <= 100 and len(pack(topics)[1]) < 500_000


def test_the_hashes_that_saved_models_hold_never_change():
    hashes = [ngrams.count(read(["né 7"])).hashes for read in (ngrams.words, ngrams.characters)]
    assert [int(part.sum()) for part in hashes] == [1714814749400, 8524148498072]
