"""A huge or bottomless file is refused at a stated limit, and a failed write loses nothing."""

import errno
import gzip
import resource
import stat
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kbgraph import InputError
from kbgraph.demand.linking.index import NameIndex
from kbgraph.disk import replacing
from kbgraph.evaluate.contents import Report
from kbgraph.evaluate.report import write_report
from kbgraph.sources.files import open_text
from kbgraph.sources.wikibase.ids import parse_ids
from kbgraph.sources.wikibase.sparql import select
from kbgraph.topics.cache import VectorCache

HEADER, TRIPLE = b"entity,attribute,value\n", b"<a:s> <a:p> "
LINE = "over 32,000,000 characters"


def endless(path, start, unit=b"x"):
    """400 MB in a small file: gzip members may follow one another."""
    path.write_bytes(gzip.compress(start) + gzip.compress(unit * (4_000_000 // len(unit))) * 100)
    return path


@pytest.mark.parametrize(
    ("name", "start", "unit", "says"),
    [
        ("a.csv.gz", b"", b"x", LINE),
        ("a.csv.gz", HEADER + b"Q1,a,1\n" * 40, b"x", f"line 42: it is {LINE}"),
        ("a.csv.gz", HEADER + b'Q1,a,"', b"x" * 99 + b"\n", "limit (16000000)"),
        ("a.csv.gz", HEADER, b'"' + b"x" * 99 + b'\n",', LINE),
        ("a.json.gz", b'{"type": "item", "id": "', b"x", "over 256 MB"),
        ("a.json.gz", b'{"id": "', b"x", "over 32,000,000 characters"),
        ("a.nt.gz", TRIPLE + b'"', b"x", "over 16 MB"),
        ("a.nt.gz", TRIPLE, b"<<( " + TRIPLE, "nested over 1,000 deep"),
        ("a.ttl.gz", TRIPLE, b"[ <a:p> ( ", "nested over 100,000 deep"),
    ],
    ids=["header", "line", "cell", "row", "json", "record", "literal", "triple terms", "lists"],
)
def test_c39_an_endless_source_is_refused(cli, tmp_path, name, start, unit, says):
    done = cli("load", endless(tmp_path / name, start, unit))
    assert (done.code, done.err.count("\n"), says in done.err) == (2, 1, True), done.err


def test_c39_names_ids_and_queries_are_bounded_too(kb, table, tmp_path):
    file = endless(tmp_path / "a.csv.gz", b"")
    with pytest.raises(InputError, match=LINE):
        kb.load(table(("Q1", "a", "1")), names=file)
    with pytest.raises(InputError, match=LINE):
        parse_ids([file])
    with pytest.raises(InputError, match="over 100,000,000"), open_text(file) as query:
        query.read()
    with pytest.raises(InputError, match="over 1,000,000"):
        select(None, "https://example.org/sparql", "SELECT" + " " * 10**6)


def test_c39_a_huge_value_is_refused_in_json_and_parquet(cli, tmp_path):
    huge = "x" * 16_000_001
    (tmp_path / "a.json").write_text(f'{{"id": "Q1", "labels": {{"en": {{"value": "{huge}"}}}}}}')
    columns = {"entity": ["Q1", "Q2"], "attribute": ["a", "a"], "value": ["1", huge]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert "over 16,000,000" in cli("load", tmp_path / "a.json").err
    assert "row 2: a cell is over 16,000,000" in cli("load", tmp_path / "a.parquet").err


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("a = " + "[" * 5000 + "]" * 5000, "over 100 deep"),
        ("a = " + "{a = " * 5000, "over 100 deep"),
        ("a." * 50_000 + "a = 1", "over 100 deep"),
        ("#" * 1_000_001, "over 1,000,000 characters"),
    ],
    ids=["arrays", "tables", "keys", "size"],
)
def test_c39_bottomless_settings_are_refused(kb, cli, text, says):
    (kb.home / "kbgraph.toml").write_text(text)
    done = cli("status")
    assert (done.code, done.err.count("\n"), says in done.err) == (2, 1, True)


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_c33_a_report_that_does_not_fit_leaves_the_old_one(tmp_path):
    (page := tmp_path / "report.html").write_text("old")
    with pytest.raises(InputError, match="has room"), room_for(1000):
        write_report(Report(title="New"), page)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_c33_settings_that_do_not_fit_leave_no_half_file(kb):
    with pytest.raises(OSError, match=r"kbgraph\.toml") as failure, room_for(100):
        kb.init()
    assert (failure.value.errno, list(kb.home.iterdir())) == (errno.EFBIG, [])


def test_a_replaced_file_keeps_its_link_and_its_permissions(tmp_path):
    (real := tmp_path / "real").touch(mode=0o640)
    (link := tmp_path / "link").symlink_to(real)
    with replacing(link) as draft:
        draft.write_text("new")
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)


def test_c41_only_the_owner_reads_the_caches(tmp_path):
    VectorCache(tmp_path / "vectors", "model").put({"text": np.ones(2, np.float16)})
    NameIndex.build([], ["en"]).save(tmp_path / "names" / "index")
    modes = sorted(stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*"))
    assert modes == [0o600, 0o600, 0o700, 0o700]
