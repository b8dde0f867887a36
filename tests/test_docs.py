"""The docs' Cypher, Python and commands work. tests/packaged.py runs the tutorial."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import commands, pages, public_classes
from kbgraph import InputError, KnowledgeBase, demo
from kbgraph.cli.start import print_next_steps
from kbgraph.synthetic import write_example
from tests import made_up

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / f"{name}.md" for name in ("README", "CONTRIBUTING", "CHANGELOG")]
PAGES += sorted((ROOT / "docs").glob("*.md"))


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


def test_the_reference_has_every_public_method_and_class():
    page = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = [name for name in dir(KnowledgeBase) if name[0] != "_"] + list(public_classes())
    assert [
        name for name in names if not re.search(rf"^(#+ |#+ kb\.|\| `){name}\b", page, re.M)
    ] == []


def anchors(page):
    """As GitHub makes them."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    headings = re.findall("^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    named = re.findall(r"`([\w/]+\.(?:py|cypher|lock))`", page)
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


def test_the_readmes_first_screen_shows_the_real_output(cli, kb, tmp_path):
    kb.load(write_example(tmp_path).folder, as_of="2025-06-30")
    kb.sync(all=True)
    asked = [words[2:] for words in command_lines(blocks(PAGES[0], "sh")[0])]
    said = "\n".join(cli(*words).out for words in asked)
    assert said.split() == blocks(PAGES[0], "text")[0].split()


@pytest.mark.parametrize("on_the_path", [True, False])
def test_the_demos_commands_can_be_pasted(on_the_path, tmp_path, monkeypatch, capsys):
    (script := tmp_path / "my venv" / "kbgraph").parent.mkdir()
    script.write_text('#!/bin/sh\necho "$KBGRAPH_NEO4J_URI|$2|$3"')
    script.chmod(0o755)
    bash, home = shutil.which("bash"), tmp_path / "someone's demo"
    monkeypatch.setattr(sys, "argv", [str(script), "demo"])
    monkeypatch.setenv("PATH", str(script.parent if on_the_path else tmp_path))
    monkeypatch.setenv("KBGRAPH_NEO4J_URI", "their own server")
    print_next_steps(home, is_private=False)
    lines = re.findall("^  (.*)", capsys.readouterr().out, re.M)
    assert ("my venv" in lines[0]) != on_the_path
    pasted = "\n".join([*lines, "kbgraph score"])
    said = subprocess.check_output([bash, "-eO", "expand_aliases", "-c", pasted], text=True)
    names = ("ask", "history", "explain", "query", "db", "db", "score")
    assert said.splitlines() == [f"|{home}|{name}" for name in names]


def test_a_new_demo_clears_the_last_but_not_the_users_data(kb, table, tmp_path):
    example = write_example(tmp_path / "demo" / "example", entities=20, snapshots=1)
    kb.load(example.folder)
    demo._clear(kb.workspace)
    assert kb.status()["tracked"] == 0
    kb.load(example.folder)
    kb.load(table(("mine", "label", "Mine")))
    with pytest.raises(InputError, match="data that you loaded"):
        demo._clear(kb.workspace)
    assert kb.status()["tracked"] == 21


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
