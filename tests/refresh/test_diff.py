from collections import Counter
from functools import cache
from operator import getitem

from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from kbgraph.graph import Edit, Statement, Value
from kbgraph.graph.edits import apply_edits
from kbgraph.refresh.plan.diff import _cheapest, diff

statements = st.builds(
    Statement,
    st.sampled_from(["P1", "P2"]),
    st.builds(Value, st.just("string"), st.text("ab", max_size=2)),
    st.sampled_from(["", "", "x", "y"]),
    st.sampled_from(["normal", "normal", "preferred"]),
)


def fact(text, attribute="P1", statement_id="", kind="text"):
    return Statement(attribute, Value(kind, text), statement_id)


@cache
def fewest_edits(old, new):
    """Try every way to keep, replace or remove the first old statement."""
    if not old:
        return len(new)
    ways = [1 + fewest_edits(old[1:], new)]
    for i, other in enumerate(new):
        if other.property == old[0].property:
            ways.append((other != old[0]) + fewest_edits(old[1:], new[:i] + new[i + 1 :]))
    return min(ways)


@given(st.lists(statements, max_size=12), st.lists(statements, max_size=12))
def test_a_diff_gives_the_target_and_its_inverse_gives_the_start(old, new):
    edits = diff(old, new)
    there, misfits = apply_edits(old, edits)
    back, _ = apply_edits(there, [edit.inverse() for edit in edits])
    assert (Counter(there), Counter(back), misfits) == (Counter(new), Counter(old), [])


@given(st.lists(statements, max_size=5), st.lists(statements, max_size=5))
def test_no_shorter_edit_exists(old, new):
    assert len(diff(old, new)) == fewest_edits(tuple(old), tuple(new))


def test_values_pair_by_least_total_distance():
    old, new = (
        [fact("a Paris"), fact("z Berlin")],
        [fact("b Berlin"), fact("y Paris"), fact("Rome")],
    )
    assert set(diff(old, new)) == {Edit(old[0], new[1]), Edit(old[1], new[0]), Edit(None, new[2])}


def test_an_id_outweighs_likeness():
    old = [fact("Paris", statement_id="1"), fact("Berlin", statement_id="2")]
    new = [fact("Berlin!", statement_id="1"), fact("Paris!", statement_id="2")]
    assert diff(old, new) == list(map(Edit, old, new))


def test_a_text_that_becomes_a_link_is_paired_with_it():
    old, new = [fact("Q5"), fact("Q6")], [fact("Q7"), fact("Q5", kind="entity")]
    edits = diff(old, new)
    assert edits == [Edit(old[0], new[1]), Edit(old[1], new[0])]
    assert [edit.relinks for edit in edits] == [True, False]


def test_thousands_of_changed_values_are_each_one_replace():
    old, new = ([fact(f"{n}{end}") for n in range(2500)] for end in "ab")
    assert Counter(edit.operation for edit in diff(old, new)) == {"replace": 2500}


@given(st.lists(st.lists(st.integers(0, 9), min_size=5, max_size=5), min_size=1, max_size=4))
def test_trying_every_pairing_is_as_cheap_as_solving_for_one(costs):
    _, columns = linear_sum_assignment(costs)
    found = _cheapest(costs)
    assert len(set(found)) == len(costs)
    assert sum(map(getitem, costs, found)) == sum(map(getitem, costs, columns))
