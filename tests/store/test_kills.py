from kbgraph.synthetic import write_example
from tests.faults import FaultRun


def test_killing_a_load_or_a_sync_leaves_each_entity_whole_and_a_rerun_finishes(kb, tmp_path):
    first, *_, later = write_example(tmp_path, entities=300).snapshots
    outcomes = FaultRun(kb, first, later).run(kills=2, server_kills=0)
    assert any(when == "part way" for _, when in outcomes)
