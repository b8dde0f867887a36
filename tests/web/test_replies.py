"""What replies say. Nothing here opens a connection."""

import json
import random

import httpx
import pytest

from kbgraph.errors import InputError
from kbgraph.graph.iri_names import local_name
from kbgraph.graph.stored import content_digest
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.transport import Reply
from kbgraph.sources.web.fetching import NoAnswer
from kbgraph.sources.web.records import find_record
from kbgraph.sources.web.replies import ReplyReader
from kbgraph.sources.web.subject import Subject
from kbgraph.sources.web.template import address_of, checked, id_in, iri_pattern
from tests.web.site import html, schema

HOME = "https://example.org"
TEMPLATE, PAGE = f"{HOME}/things/{{id}}", f"{HOME}/things/42"
CRUMBS = schema(
    "BreadcrumbList", itemListElement=[{"@type": "ListItem", "item": {"@id": PAGE, "name": "It"}}]
)
OF_THE_SITE = [
    schema("WebSite", url=HOME, name="Shop", potentialAction={"@type": "SearchAction"}),
    schema("Organization", name="Shop Ltd", **{"@id": "#organization"}),
    schema("Organization", name="Shop Ltd", telephone="1"),
    schema("Store", name="Shop", url=f"{HOME}/"),
    schema("WebPage", url=PAGE, name="Page not found"),
    schema("OnlineStore", name="Shop"),
    schema("FAQPage", mainEntity=[{"@type": "Question", "name": "Is it safe?"}]),
    schema("FAQPage", mainEntity=[{"@id": f"#{n}", "@type": "Question", "name": n} for n in "ab"]),
    CRUMBS,
]
LAMP = schema("Product", name="Lamp", color="red")


def read(body, at=PAGE, key="42", kind="", **options):
    body = body if isinstance(body, str | bytes) else json.dumps(body)
    body = body.encode() if isinstance(body, str) else body
    reply = Reply(at, 200, httpx.Headers({"Content-Type": kind}), body, False)
    subject = Subject(key, "42", TEMPLATE, PAGE, at)
    return ReplyReader(ReadOptions(**options)).read(reply, subject).reading


def facts(entity):
    return sorted((local_name(fact.property), fact.value.text) for fact in entity.facts)


@pytest.mark.parametrize(
    "body",
    [
        {"id": 42, "name": "Lamp", "color": "red"},
        {"name": "Lamp", "color": "red"},
        {"thing_id": "42", "name": "Lamp", "color": "red", "size": None},
        {"status": "ok", "request_id": "a1", "data": {"id": 42, "name": "Lamp", "color": "red"}},
        {"thing": {"id": 42, "name": "Lamp", "color": "red"}},
        {"count": 2, "results": [{"id": 7}, {"id": 42, "name": "Lamp", "color": "red"}]},
        {"data": {"thing": {"name": "Lamp", "color": "red"}}},
        [{"id": 42, "name": "Lamp", "color": "red"}],
        {"data": {"id": "42", "name": "Lamp", "color": "red"}, "included": [{"id": "7", "a": 1}]},
        {"@context": "/contexts/Thing", "@id": "/things/42", "name": "Lamp", "color": "red"},
        '\ufeff {"id": 42, "name": "Lamp", "color": "red"}',
    ],
)
def test_a_record_is_found_in_its_envelope(body):
    assert facts(read(body)) == [("color", "red"), ("label", "Lamp"), ("name", "Lamp")]


@pytest.mark.parametrize(
    "body",
    [
        html(LAMP),
        html(*OF_THE_SITE, LAMP),
        html(CRUMBS, LAMP | {"@id": PAGE}),
        html(LAMP | {"@id": "#product"}, schema("Product", name="Rug", url=f"{HOME}/things/7")),
        html(schema("ItemPage", mainEntity=LAMP), schema("Article", name="Our story")),
        html({"@context": "https://schema.org", "@graph": [*OF_THE_SITE, LAMP]}),
        html(schema("Product", name="Lamp"), schema("Product", name="Lamp", color="red")),
        html(schema("Product", name="Lamp", **{"@id": PAGE}), LAMP),
        html(LAMP, schema("WebPage", url=PAGE, name="Lamp | Shop", dateModified="2020-01-01")),
        html(LAMP).encode() + b"<p>cut at half a letter: \xc3</p>",
        html("{broken", {"@context": f"{HOME}/context", "a": 1}, f"<!--{json.dumps(LAMP)}-->"),
        html(f"//<![CDATA[\n{json.dumps(LAMP)}\n//]]>"),
        LAMP,
        '@prefix s: <http://schema.org/> . <42> a s:Product; s:name "Lamp"; s:color "red" .',
        '@prefix s: <http://schema.org/> . <urn:shop:42> a s:Product; s:name "Lamp"; s:color "red".'
        '<urn:shop:7> s:name "Rug".',
        '@prefix s: <http://schema.org/> . <urn:shop:42> a s:Product; s:name "Lamp"; s:color "red".'
        "<urn:wiki:42> <http://xmlns.com/foaf/0.1/primaryTopic> <urn:shop:42>."
        "<urn:other:42> s:sameAs <urn:shop:42>.",
        '<?xml version="1.0"?><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns="http://schema.org/"><Product r:about="42"><name>Lamp</name><color>red</color>'
        "</Product></r:RDF>",
    ],
)
def test_the_thing_is_told_from_the_rest_of_its_page(body):
    entity = read(body)
    assert entity.id == "42"
    assert facts(entity) == [
        ("color", "red"),
        ("label", "Lamp"),
        ("type", "http://schema.org/Product"),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "Service unavailable",
        b"\x1f\x8b\x08\xff",
        html(),
        html(*OF_THE_SITE),
        *(html(block) for block in OF_THE_SITE),
        html(LAMP, schema("Product", name="Rug")),
        html(LAMP)[:90],
        html(LAMP | {"url": PAGE}, json.dumps(LAMP | {"url": PAGE})[:-1]),
        html(LAMP | {"url": f"{HOME}/things/7"}),
        html(LAMP | {"@context": f"{HOME}/context"}),
        {"error": "no such thing"},
        {"id": 42, "errors": [{"code": 404}]},
        {"id": 42, "status": "not_found"},
        {"message": "Please log in", "login_url": "/login"},
        {"success": False, "hint": "later"},
        {"data": None},
        {"count": 0, "results": []},
        {"id": 7, "name": "Rug"},
        [],
        '{"id": 42, "name": "La',
        "[" * 100_000,
        f'<{PAGE}> <http://schema.org/name> "Lamp" .\n<{PAGE}> <http://sch',
        f'<{HOME}/things/7> <http://schema.org/name> "Rug" .',
    ],
    ids=lambda body: str(body)[-50:],
)
def test_what_does_not_describe_the_entity_is_no_answer(body):
    with pytest.raises(NoAnswer):
        read(body)


@pytest.mark.parametrize("to", ["/", "/login?next=/things/42", "/login/things/42", "/things/7"])
@pytest.mark.parametrize("body", [html(LAMP), html(LAMP | {"@id": ""}), {"name": "Welcome"}])
def test_the_page_that_a_redirect_leads_to_must_name_the_id(to, body):
    with pytest.raises(NoAnswer):
        read(body, at=HOME + to)
    assert ("label", "Lamp") in facts(read(html(LAMP | {"sku": "42"}), at=HOME + to))


@pytest.mark.parametrize("to", ["/things/42/", "/en/things/42", "/things/42-lamp", "/p/42/lamp"])
def test_an_entity_may_move_to_another_address_of_its_own(to):
    assert ("label", "Lamp") in facts(read(html(LAMP), at=HOME + to))


def test_a_page_reads_the_same_in_any_order_and_with_any_names_for_its_blank_nodes():
    def page(rng):
        offer, brand = f"_:b{rng.random()}".replace(".", ""), f"urn:uuid:{rng.random()}"
        graph = [
            {"@id": "#it", "@type": "Product", "name": rng.sample(["Lamp", "Light"], 2)},
            {"@id": "#it", "offers": {"@id": offer}, "brand": {"@id": brand}},
            {"@id": "#it", "isRelatedTo": {"@id": "7"}, "size": {"@list": ["S", "M"]}},
            {"@id": offer, "@type": "Offer", "price": 9.5, "itemOffered": {"@id": "#it"}},
            {"@id": brand, "@type": "Brand", "name": "Glow", "trade mark": "G"},
        ]
        blocks = [*OF_THE_SITE, {"@context": "https://schema.org", "@graph": rng.sample(graph, 5)}]
        return read(html(*rng.sample(blocks, len(blocks))))

    first, *others = (page(random.Random(seed)) for seed in range(12))
    assert set(map(content_digest, others)) == {content_digest(first)}
    assert {"offers.price", "brand.name", "brand.trade mark"} < dict(facts(first)).keys()
    assert {("isRelatedTo", "7"), ("size", "S"), ("size", "M")} < set(facts(first))


@pytest.mark.parametrize("own", [{"id": 42, "success": False}, {"id": 9001, "number": 42}])
def test_a_record_may_have_failed_or_have_a_second_number(own):
    assert ("label", "Trial") in facts(read(own | {"name": "Trial", "site": "A", "year": 2006}))


def test_a_null_id_is_not_another_entitys():
    subject = Subject("lamp", "lamp", TEMPLATE, f"{HOME}/things/lamp", f"{HOME}/things/lamp")
    assert find_record({"id": None, "size": "1"}, subject, None)[0]["size"] == "1"


def test_a_record_with_items_of_its_own_is_no_envelope():
    assert ("items.sku", "x") in facts(read({"title": "Order", "items": [{"sku": "x"}]}))


@pytest.mark.timeout(30)
def test_a_reply_with_thousands_of_parts_is_read_in_linear_time():
    assert len(read(html(LAMP | {"review": [{"name": n} for n in range(5000)]})).facts) == 5003
    assert len(read({f"k{n}": {"id": 42} for n in range(5000)}).facts) == 5000


@pytest.mark.parametrize("name", ["42?variant=1#offer", "/#/schema/offer/1", "/offers/1"])
def test_an_offer_is_a_part_whatever_its_name(name):
    offer = {"@id": name, "@type": "Offer", "price": "5"}
    variant = {"@id": "42?variant=2#variant", "@type": "Product", "name": "Lamp", "size": "S"}
    found = facts(read(html(LAMP | {"url": PAGE, "offers": offer, "hasVariant": variant})))
    assert {("offers.price", "5"), ("hasVariant.size", "S")} < set(found)


@pytest.mark.parametrize(
    "body",
    [
        html(LAMP | {"url": f"{PAGE}-lamp"}),
        html(*OF_THE_SITE, schema("VideoObject", name="Lamp", url=PAGE)),
        '<42> <http://xmlns.com/foaf/0.1/name> "Lamp"; <http://xmlns.com/foaf/0.1/title> "Dr".',
    ],
)
def test_a_thing_may_have_a_slug_be_a_film_or_be_named_in_another_vocabulary(body):
    assert ("label", "Lamp") in facts(read(body))


def test_a_post_is_named_by_its_headline_and_a_dated_page_may_be_the_entity():
    page = schema("WebPage", url=PAGE, name="About us", dateModified="2020-01-01")
    assert ("label", "About us") in facts(read(html(*OF_THE_SITE[:4], page)))
    post = schema("Article", headline="News", mainEntityOfPage=PAGE)
    assert {("label", "News"), ("headline", "News")} < set(facts(read(html(page, post))))


@pytest.mark.parametrize("wrap", [str, html])
def test_text_is_in_the_encoding_that_it_declares(wrap):
    label = "label", "Café at 5 €"
    body = wrap(json.dumps(LAMP | {"name": label[1]}, ensure_ascii=False)).encode("cp1252")
    for charset in ("windows-1252", '"ISO-8859-1"'):
        assert label in facts(read(body, kind=f"text/plain; charset={charset}"))
    assert label in facts(read(body, kind="text/plain; charset=utf-8", encoding="cp1252"))
    with pytest.raises(NoAnswer, match="--encoding"):
        read(body)
    if wrap is html:
        assert label in facts(read(body.replace(b"<head>", b'<head><meta charset="latin1">')))


@pytest.mark.parametrize("key", ["AC/DC", "a b?c#d&e=f", "50%", "%2e%2e", "東京", "{id}", "//x@y"])
@pytest.mark.parametrize("template", [TEMPLATE, f"{HOME}/{{id}}/{{id}}.json", f"{HOME}/?t={{id}}"])
def test_an_id_stays_text_in_its_address(template, key):
    url = httpx.URL(address_of(template, key))
    assert (url.host, url.fragment, id_in(template, str(url))) == ("example.org", "", key)


@pytest.mark.parametrize("key", ["", ".", "..", "../admin", "a/../../b", "..\\x", "..;x"])
def test_a_dot_segment_has_no_address(key):
    assert address_of(TEMPLATE, key) is None


@pytest.mark.parametrize(
    "address",
    [
        "https://me:hunter2@example.org/{id}",
        "https://me:hunter2@example.org:port/{id}",
        "https://example.org/{id}?api_key=hunter2",
        "ftp://example.org/{id}?a=1&access_token=hunter2",
        "https://{id}.example.org/{id}",
        "https://example.org/#{id}",
        "https://example.org/{name}",
        "https://example.org/{id}/{language}",
        "file:///data/{id}",
    ],
)
def test_a_template_that_cannot_be_used_is_refused_without_its_secret(address):
    with pytest.raises(InputError) as refusal:
        checked(address)
    assert "hunter2" not in str(refusal.value)


def test_the_iris_that_a_template_serves_are_those_most_like_it():
    ids = [*(f"http://id.example/people/{n}" for n in range(5)), "http://id.example/things/1#it"]
    assert iri_pattern(TEMPLATE, ids) == "http://id.example/things/{id}#it"
    assert iri_pattern(TEMPLATE, ["1", "2", ids[0]]) == iri_pattern(TEMPLATE, []) == ""
