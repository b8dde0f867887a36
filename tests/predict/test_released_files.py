"""Model files that the first release wrote, in format 1, open and give what they gave."""

import subprocess
import sys
from dataclasses import replace

import numpy as np

from kbgraph.predict.files import load_model
from kbgraph.reason import files as reason_files
from kbgraph.reason.facts.model import FactModel
from kbgraph.reason.stories.kinds import KINDS
from kbgraph.settings.topics import TopicSettings
from kbgraph.topics.embedding import Embedder
from tests.release import unpack_release

SCRIPT = """
import sys, numpy
from pathlib import Path
from kbgraph.predict import files, runtime, training, windows
from kbgraph.reason import files as reason
from kbgraph.settings import Settings
from kbgraph.topics.embedding import Embedder
from tests.predict.histories import read_snapshots, timeline_of

assert Path(files.__file__).is_relative_to(Path.cwd())
timeline = timeline_of(read_snapshots(map(Path, sys.argv[1:])))
run = runtime.Runtime(Settings().predict, Embedder(Settings().topics, Path("cache")), "en", "cpu")
for kind in ("default", "paper"):
    model = training.train(kind, windows.Windows.of(timeline, run.ranks, timeline.times[1]), run)
    files.save_model(model, run.embedder.name, Path(kind))
    numpy.save(kind, model.predictor.predict(timeline, timeline.latest, run).rate)
for number, kind in enumerate((reason.StoryModel, reason.PaperModel, reason.Suggester)):
    reason.save_model(model := kind(["P1"], ["Q1", "Q2"]), Path(f"reason-{number}"))
numpy.save("table", model.model.network.entities.data)
"""


def test_c40_they_open_without_a_checksum(example, timeline, runtime, tmp_path):
    unpack_release(tmp_path)
    subprocess.run([sys.executable, "-c", SCRIPT, *example.snapshots], cwd=tmp_path, check=True)
    # Its home also holds its vectors, which it rounded to 8 bits.
    runtime = replace(runtime, embedder=Embedder(TopicSettings(), tmp_path / "cache"))

    for kind in ("default", "paper"):
        predictor = load_model(tmp_path / kind, runtime).predictor
        rates = predictor.predict(timeline, timeline.latest, runtime).rate
        np.testing.assert_allclose(rates, np.load(tmp_path / f"{kind}.npy"), rtol=1e-4)
    for number, kind in enumerate((*KINDS.values(), FactModel)):
        assert reason_files.load_model(kind, tmp_path / f"reason-{number}").words == ["Q1", "Q2"]
    table = reason_files.load_model(FactModel, tmp_path / "reason-2").network.entities.data
    np.testing.assert_array_equal(table, np.load(tmp_path / "table.npy"))
