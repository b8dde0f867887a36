import numpy as np
import pytest

from kbgraph.store.learned.topics import Described
from kbgraph.topics.clustering import elbow, fit_centroids, nearest
from kbgraph.topics.naming import keywords, split_words
from kbgraph.topics.texts import text_of


def planted(k, each=30):
    rng = np.random.default_rng(k)
    labels = np.repeat(np.arange(k), each)
    vectors = rng.normal(size=(k, 64))[labels] + 0.6 * rng.normal(size=(len(labels), 64))
    return (vectors / np.linalg.norm(vectors, axis=1)[:, None]).astype(np.float32), labels


@pytest.mark.parametrize("k", [2, 3, 5, 14, 25])
def test_the_elbow_finds_planted_clusters(k):
    vectors, labels = planted(k)
    found = elbow(vectors, seed=0)
    assert found.k == k
    assert found.sse[0] == pytest.approx(((vectors - vectors.mean(axis=0)) ** 2).sum(), rel=1e-4)
    pairs = set(zip(labels, nearest(vectors, fit_centroids(vectors, k, seed=0)), strict=True))
    assert len(pairs) == len({cluster for _, cluster in pairs}) == k


@pytest.mark.parametrize("distinct", [1, 2, 3, 6])
def test_a_few_repeated_texts_are_a_topic_each(distinct):
    vectors = np.tile(np.eye(distinct, 8, dtype=np.float32), (20, 1))
    assert elbow(vectors, seed=0).k == distinct
    assert len(fit_centroids(vectors, 10, seed=0)) == distinct


def test_blank_texts_do_not_move_the_centroids():
    vectors = np.float32([[1, 0], [0, 0], [0, 0], [0, 1]])
    assert fit_centroids(vectors, 1, seed=0).tolist() == [[0.5, 0.5]]
    assert fit_centroids(vectors[1:3], 3, seed=0).tolist() == [[0, 0]]
    assert elbow(vectors[1:3], seed=0).k == 1


def test_nearest_is_by_distance_not_by_angle():
    assert nearest(np.float32([[1, 0]]), np.float32([[9, 0], [0.9, 0.2]])).tolist() == [1]


@pytest.mark.parametrize(
    ("language", "texts", "expected"),
    [
        ("en", ["The French film", "the Swiss film", "French river", "Swiss river"], "film river"),
        ("de", ["der Film von A", "der Film von B", "Fluss in C", "Fluss in D"], "film fluss"),
        ("zh", ["美国电影", "法国的电影", "美国河流", "法国的河流"], "电影 河流"),
        ("xx", ["भारतीय फ़िल्म", "नेपाली फ़िल्म", "भारतीय नदी", "नेपाली नदी"], "फ़िल्म नदी"),
    ],
)
def test_keywords_tell_topics_apart(language, texts, expected):
    ranked = keywords(split_words(texts, language), [[0, 1], [2, 3]])
    assert [words[0] for words in ranked] == expected.split()
    assert not {"the", "der", "von"} & {*ranked[0]}


@pytest.mark.parametrize(
    ("texts", "language", "expected"),
    [
        (("summary", "description", "label", None), "en", "summary"),
        ((" ", "description", "label", None), "en", "description"),
        ((None, None, "label", '{"description@de": ["Fluss"]}'), "en", "label"),
        ((None, "river", "label", '{"description@de": ["Fluss"]}'), "de", "Fluss"),
        ((None, None, None, '{"label@de": ["Rhein"], "description@zh": ["河流"]}'), "en", "河流"),
        ((None, None, None, '{"sitelink@dewiki": ["Rhein"]}'), "en", ""),
    ],
)
def test_the_text_is_the_fullest_term(texts, language, expected):
    assert text_of(Described("Q1", *texts), language) == expected
