"""The docs' Cypher, Python and commands work. tests/packaged.py runs the tutorial."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

from docs.generate import commands, pages
from kbgraph.synthetic import write_example
from tests import made_up

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def command_lines(text):
    """The arguments of each kbgraph command, up to any pipe or redirection."""
    for line in re.findall(r"^ *kbgraph ((?:[^\n\"]|\"[^\"]*\")*)", text.replace("\\\n", ""), re.M):
        yield shlex.split(re.split(r" [|>]", line)[0], comments=True)


@pytest.fixture
def example(kb, tmp_path):
    example = write_example(tmp_path, entities=120)
    kb.load(example.folder, as_of="2025-07-01")
    kb.seeds(example.log)
    kb.topics()
    kb.score()
    return example


def test_the_generated_pages_are_current():
    assert {path: path.read_text("utf-8") for path in pages()} == pages(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["concepts.md", "architecture.md"])
def test_the_files_that_a_page_names_exist(page):
    named = re.findall(r"`([\w/]+\.(?:py|cypher|lock))`", (ROOT / "docs" / page).read_text("utf-8"))
    assert len(named) > 5
    assert [
        n for n in named if not any((top / n).exists() for top in (ROOT, ROOT / "kbgraph"))
    ] == []


def test_every_command_in_the_docs_has_those_options():
    known = dict(commands())
    for page in PAGES:
        for words in command_lines(
            "\n".join(
                blocks(page, r"\w+") + re.findall("^    kbgraph .*", page.read_text("utf-8"), re.M)
            )
        ):
            words = words[2:] if words[0] == "--home" else words
            name = words[0] if words[0] in known else " ".join(words[:2])
            options = {o for p in known[name].params for o in p.opts + p.secondary_opts}
            assert {word for word in words if word.startswith("--")} <= options, (page.name, words)


def test_the_cypher_and_python_in_the_docs_run(kb, example):
    kb.query("MATCH (e:Tracked {id: 'Q5'}) SET e.predicted_update = true", write=True)
    # The others need stories or Wikidata's classes for rows, and have tests of their own.
    for page in PAGES:
        for cypher in blocks(page, "cypher"):
            assert kb.query(cypher) or page.stem in ("reasoning", "cookbook", "README"), cypher
    names = {}
    exec(blocks(ROOT / "docs" / "api.md", "python")[0], names)
    assert names["data"].num_nodes == 120
    assert "update_probability" in names["flagged"].columns
    assert {r["property"] for r in names["subgraph"].relationships} >= {"P1", "P11", "P12"}


def test_the_readmes_query_answers(kb):
    made_up.load(kb, made_up.records())
    [query] = blocks(PAGES[0], "cypher")
    assert [list(row.values()) for row in kb.query(query)] == [["Ilse Varga", "Aldmoor", 1952]]


@pytest.mark.parametrize("page", ["corrections.md", "topics.md"])
def test_the_commands_run(cli, example, page):
    for words in command_lines("".join(blocks(ROOT / "docs" / page, "sh"))):
        done = cli(*words)
        assert done.code == 0, (words, done.err)


def test_the_readmes_steps_on_your_own_data_run(cli, tmp_path, monkeypatch):
    write_example(tmp_path, entities=200)
    monkeypatch.chdir(tmp_path)
    [steps] = [block for block in blocks(PAGES[0], "sh") if "snapshots/" in block]
    for words in command_lines(steps):
        done = cli(*words)
        assert done.code == 0, (words, done.err)


def test_the_example_source_follows_its_folder(kb, tmp_path, monkeypatch, capsys):
    (folder := tmp_path / "files").mkdir()
    monkeypatch.setattr(sys, "argv", ["own_source.py", str(folder)])
    for files in ({"a": "1", "b": "1"}, {"a": "22", "c": "1"}):
        for file in folder.iterdir():
            file.unlink()
        for name, text in files.items():
            (folder / name).write_text(text)
        runpy.run_path(str(ROOT / "examples" / "own_source.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines()[-1] == "1 new, 1 changed, 1 gone"
