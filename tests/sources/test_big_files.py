"""What makes a big file quick must not change what is read from it."""

import bz2
import gzip
import io
import json
import random
import re
import sys

import pytest

from kbgraph import progress
from kbgraph.errors import InputError
from kbgraph.sources import json_records, sieve, unpacking
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.files import open_binary, open_text
from kbgraph.sources.options import ReadOptions

FILTERS = [
    {"ids": ["Q7", "q8", "Q901"]},
    {"claims": ["P31=Q5"]},
    {"claims": ["P31=Q5,Q55", "P17"]},
    {"claims": ["P17=five"]},
    {"claims": ["P31=Q5"], "ids": [f"Q{number}" for number in range(0, 99, 2)]},
]


def item(number, target=6, property_id="P31"):
    link = {"type": "wikibase-entityid", "value": {"id": f"Q{target}"}}
    return {"id": f"Q{number}", "claims": {property_id: [{"mainsnak": {"datavalue": link}}]}}


def any_record(rng):
    def statement():
        number = rng.choice([5, 6, 15, 55])
        kind, value = rng.choice(
            [
                ("wikibase-entityid", {"id": rng.choice(["Q", "q", "other:Q"]) + str(number)}),
                ("wikibase-entityid", {"entity-type": "item", "numeric-id": number}),
                ("string", rng.choice(["Q5", "five"])),
            ]
        )
        return {"mainsnak": {"datavalue": {"type": kind, "value": value}}}

    record = {
        "id": rng.choice("QQQq") + str(rng.randrange(1, 12)),
        'x"id': "Q99",
        "lastrevid": rng.randrange(99),
        "claims": {key: [statement()] for key in rng.sample(["P31", "P17", "P1"], 2)},
    }
    rare = [
        {"entities": {"Q1": record}, "id": "Q99"},
        record | {"redirects": {"from": "Q901", "to": record["id"]}},
    ]
    return rng.choice([record] * 10 + rare)


def any_spelling(value, rng, spaces, escapes):
    def spelt(part):
        text = any_spelling(part, rng, spaces, escapes)
        return rng.choice(spaces) + text + rng.choice(spaces)

    if isinstance(value, dict):
        parts = rng.sample(list(value.items()), len(value))
        return "{" + ",".join(f"{spelt(key)}:{spelt(part)}" for key, part in parts) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(spelt, value)) + "]"
    if isinstance(value, str) and rng.random() < escapes:
        at = rng.randrange(len(value))
        before, after = json.dumps(value[:at])[:-1], json.dumps(value[at + 1 :])[1:]
        return f"{before}\\u{ord(value[at]):04x}{after}"
    return json.dumps(value)


def contents_of(path, **options):
    with DumpContents([path], ReadOptions(**options)) as contents:
        return list(contents), contents.broken.report()


def test_the_sieve_keeps_all_that_decoding_every_line_would(file, monkeypatch):
    rng, sieves = random.Random(0), []

    def watched(*given):
        sieves.append(sieve.Sieve(*given))
        return sieves[-1]

    monkeypatch.setattr(json_records, "_BLOCK", 700)
    for _ in range(300):
        style = rng.choice([[""], ["", " "], [""] * 50 + ["\t", "\r"]]), rng.choice([0, 0.05])
        lines = [any_spelling(any_record(rng), rng, *style) for _ in range(12)]
        is_array = rng.random() < 0.5
        path = file("a.json", "[\n" + ",\n".join(lines) + "\n]" if is_array else "\n".join(lines))
        for options in FILTERS:
            monkeypatch.setattr("kbgraph.sources.dumps.Sieve", lambda *_: sieve.Sieve(None, []))
            expected = contents_of(path, **options)
            monkeypatch.setattr("kbgraph.sources.dumps.Sieve", watched)
            assert contents_of(path, **options) == expected
    assert sum(each.ruled_out for each in sieves) > 1000


@pytest.mark.parametrize("options", FILTERS[:2])
def test_a_filter_hides_no_cut(file, options):
    lines = [json.dumps(item(number)) for number in range(10, 16)]
    for whole in ("[\n" + ",\n".join(lines) + "\n]", "\n".join(lines)):
        for lost in range(1, len(lines[-1])):
            with pytest.raises(InputError, match="cut short"):
                contents_of(file("a.json", whole[:-lost]), **options)
    for kept in range(1, len(lines[3])):
        for end in ("", "\n"):  # without one, it runs into the next line
            text = "\n".join([*lines[:3], lines[3][:kept] + end + lines[4], *lines[5:], ""])
            assert "a.json, line 4" in contents_of(file("a.json", text), **options)[1]


@pytest.mark.parametrize(
    "line, options",
    [
        ('{"error":{"code":"maxlag"}}', {"claims": ["P31=Q5"]}),
        ('{"type":"item","id":"Q8"}{"type":"item","id":"Q9"}', {"ids": ["Q1", "Q9"]}),
        ('{"type":"item","id":"Q8"},{"type":"item","id":"Q9"}', {"ids": ["Q1", "Q9"]}),
    ],
)
def test_a_filter_hides_no_line_that_is_not_one_entity(file, line, options):
    sound = [json.dumps(item(number, 5)) for number in range(1, 6)]
    text = "\n".join([*sound[:4], line, sound[4], ""])
    assert "line 5" in contents_of(file("a.json", text), **options)[1]


def test_lines_that_are_ruled_out_count_among_the_sound_ones(file, monkeypatch):
    monkeypatch.setattr(json_records, "_BLOCK", 2000)
    lines = [json.dumps(item(number)) + "\n" for number in range(1, 700)]
    found, report = contents_of(file("a.json", "".join(lines) + "oops\n" * 6), ids=["Q7"])
    assert (len(found), report[:22]) == (1, "Skipped 6 broken lines")
    assert "line 700" in report


def test_repeated_qualifiers_name_their_datatypes_each_time(file):
    snak = {"snaktype": "novalue", "datatype": "time"}
    records = [item(1), item(2)]
    for record in records:
        record["claims"]["P31"][0]["qualifiers"] = {"P585": [snak]}
    found, _ = contents_of(file("a.json", json.dumps(records)))
    assert [entity.datatypes for entity in found] == [{"P585": "time"}] * 2


TEXT = random.Random(0).randbytes(150_000).hex().encode()


@pytest.mark.parametrize(("name", "pack"), [("a.gz", gzip.compress), ("a.bz2", bz2.compress)])
@pytest.mark.parametrize("piped", [False, True])
def test_a_file_of_many_streams_reads_whole_or_not_at_all(file, monkeypatch, name, pack, piped):
    def read(packed):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(packed))))
        with open_binary("-" if piped else file(name, packed)) as stream:
            return stream.read()

    monkeypatch.setattr(unpacking, "_BLOCK", 50_000)
    one = pack(TEXT, 1)
    assert read(one + pack(b"") + one + pack(b"")) == TEXT * 2
    cut = [one + one[:kept] for kept in (2, 4, 6, 12, 5000, -20, -10, -4, -1)]
    garbled = [one + one[:at] + b"\xff\xfe" + one[at + 2 :] + one for at in (0, 9, 5000, -6)]
    short = pack(TEXT[:1000], 1)  # a stream of one block
    holed = [each[:4] + bytes(20) + each[24:] + one for each in (short, one)]
    for damaged in (one[:3], *cut, *garbled, *holed, *(one + each for each in holed)):
        with pytest.raises(InputError, match="cut short or damaged"):
            read(damaged)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_a_slow_file_shows_its_packed_bytes_beside_any_other_bar(file, monkeypatch, pack):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "QUICK", 0)
    monkeypatch.setenv("TERM", "xterm")
    path = file("[bold]a", pack(TEXT))
    with open_binary(path) as stream:
        stream.read()
        with progress.task("Writing", 7):
            pass
    size = f"{path.stat().st_size / 1000:.1f}"
    shown = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", terminal.getvalue())
    assert re.search(rf"Reading \[bold\]a .*100% .*{size}/{size} kB *\nWriting .*0/7", shown)
    assert sys.stderr is terminal


def test_only_a_download_can_end_in_the_query_services_error(file):
    line = "SPARQL-QUERY: queryStr=SELECT * {}\n"
    with open_text(file("service.log", line)) as log:
        assert list(log) == [line]
