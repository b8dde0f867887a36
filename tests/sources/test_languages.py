import pytest

from kbgraph.errors import InputError
from tests.sources.support import client, facts, fetch


@pytest.mark.parametrize(
    ("language", "site", "subdomain"),
    [
        ("nb", "nowiki", "no"),
        ("zh-hans", "zhwiki", "zh"),
        ("pt-br", "ptwiki", "pt"),
        ("en-gb", "enwiki", "en"),
        ("yue", "zh_yuewiki", "zh-yue"),
        ("be-tarask", "be_x_oldwiki", "be-tarask"),
        ("nds-nl", "nds_nlwiki", "nds-nl"),
    ],
)
def test_w11_a_language_has_its_own_wikipedia(wiki, caplog, language, site, subdomain):
    caplog.set_level("INFO", "httpx")
    wiki.edit("Q1", sitelink="Lamp", language=language)
    wiki.articles["Lamp"] = "A lamp."
    options = {"summaries": True, "wikipedia_api": f"http://{wiki.host}/{{language}}/api.php"}
    entity = fetch(wiki, {"Q1": None}, languages=(language, "en"), **options)["Q1"]
    assert facts(entity) == [(f"sitelink@{site}", "Lamp"), (f"summary@{language}", "A lamp.")]
    assert f"/{subdomain}/api.php" in caplog.text


@pytest.mark.parametrize(("given", "code"), [("EN", "en"), ("pt_BR", "pt-br")])
def test_w11_another_spelling_of_a_code_is_understood(wiki, given, code):
    wiki.edit("Q1", label="lamp", language=code)
    assert facts(fetch(wiki, {"Q1": None}, languages=(given,))["Q1"]) == [(f"label@{code}", "lamp")]
    with client(wiki, languages=(given,)) as source:
        assert [term.value.text for name in source.names(["Q1"]) for term in name.terms] == ["lamp"]


def test_w11_a_code_that_the_wiki_does_not_know_is_refused_unless_it_is_mul(wiki):
    wiki.edit("Q1", label="lamp")
    wiki.long_languages.remove("mul")
    assert list(fetch(wiki, {"Q1": None})) == ["Q1"]
    with pytest.raises(InputError, match="no language 'eng';"):
        fetch(wiki, {"Q1": None}, languages=("de", "eng"))
