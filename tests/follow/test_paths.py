import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbgraph.errors import InputError
from kbgraph.graph.paths import Links, Paths, best_links

LINKS = {
    "a": Links([("P31", "b"), ("P19", "x")]),
    "b": Links([("P279", "c"), ("P31", "y")]),
    "c": Links(merged_into="d"),
    "d": Links([("P279", "b"), ("P279", "e"), ("P279", "nowhere")]),
    "x": Links([("P19", "z")]),
} | dict.fromkeys("eyz", Links())


def walk(*texts, depth=None, limit=99, links=LINKS):
    walked = Paths(texts, depth).walk(
        ["a"], lambda ids: {k: links[k] for k in ids if k in links}, limit
    )
    return "".join(sorted(walked.ids)) + "!" * walked.stopped


@pytest.mark.parametrize(
    ("paths", "depth", "found"),
    [
        (["P31/P279*"], None, "abcde"),
        ([" wdt:p31 / <http://www.wikidata.org/prop/direct/P279> * "], None, "abcde"),
        (["P31/P279*"], 2, "abcd"),
        (["P31?/P19"], None, "abx"),
        (["P19", "P31/P31"], None, "abxy"),
        (["(P19|P31)+"], None, "abxyz"),
        (["*"], None, "abx"),
        (["*"], 2, "abcdxyz"),
        (["P19"], 5, "axz"),
        (["**"], None, "abcdexyz"),
    ],
)
def test_what_lies_on_a_path(paths, depth, found):
    assert walk(*paths, depth=depth) == found


def test_the_nearest_are_taken_up_to_the_limit():
    assert (walk("**", limit=2), walk("*", limit=2)) == ("abx!", "abx")


@pytest.mark.parametrize("text", ["", "P31/", "(P31", "P31)", "^P31", "P31 P279", "|", "(" * 999])
def test_a_bad_path_is_refused(text):
    with pytest.raises(InputError, match="cannot be followed"):
        Paths([text])


def test_only_the_best_statements_lead_on():
    statements = [("P1", "normal", "a"), ("P1", "preferred", None), ("P2", "deprecated", "b")]
    assert best_links([*statements, ("P3", "normal", "c")]) == [("P3", "c")]


patterns = st.recursive(
    st.sampled_from("pq"),
    lambda part: (
        st.builds("({}{}{})".format, part, st.sampled_from("/|"), part)
        | st.builds("({}){}".format, part, st.sampled_from("*+?"))
    ),
    max_leaves=4,
)


@given(patterns, st.text("pq", min_size=1, max_size=4))
def test_a_chain_is_followed_as_far_as_a_regular_expression_allows(pattern, word):
    chain = {k: Links([(p, chr(ord(k) + 1))]) for k, p in zip("abcd", word, strict=False)}
    endings = ["".join(f"{n:0{size}b}"[:size]) for size in range(5) for n in range(2**size)]
    endings = [ending.translate(str.maketrans("01", "pq")) for ending in endings]
    regex = re.compile(pattern.replace("/", ""))
    is_on_it = any(regex.fullmatch(word + ending) for ending in endings)
    assert (
        len(walk(pattern, links=dict.fromkeys("abcde", Links()) | chain)) > len(word)
    ) == is_on_it
