"""Among a reply's triples, the node that it is about, and all that belongs to that node."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from kbgraph.graph.derived.vocabulary import RDF_TYPE
from kbgraph.graph.iri_names import local_name
from kbgraph.sources.web.fetching import NoAnswer
from kbgraph.sources.web.subject import Subject
from kbgraph.sources.web.template import end_of

Node = Any  # a subject or an object

MAX_DEPTH = 3
MAX_TRIPLES = 100_000

IDENTIFIERS = ("identifier", "sku", "productID", "isbn")
_PAGE = re.compile(r".*Page|Document")
_FURNITURE = re.compile(
    r"WebSite|SiteNavigationElement|WP[A-Z].*|WebPageElement|ListItem|EntryPoint|.*Action"
)
# Of other things, unless a page says that they are its subject.
_ACCESSORY = re.compile(r"(Aggregate)?(Offer|Rating)|(Image|Video)Object|ItemList")
_MEDIA = re.compile(r"(Image|Video)Object")
# Shops give these an @id, which nobody can look up.
_TERMS_OF_SALE = re.compile(r"(Aggregate)?(Offer|Rating)|.*PriceSpecification")
_PUBLISHER = re.compile(r".*Organization|Corporation|Brand|Online(Store|Business)")
_MAKERS = ("publisher", "author", "provider")
_LIST = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_GENERATED = re.compile(r"urn:uuid:|.*/\.well-known/genid/")


class Triples:
    def __init__(self, quads: Iterable[Quad], subject: Subject) -> None:
        self._subject = subject
        self._said: dict[Node, dict[tuple[str, Node], None]] = defaultdict(dict)
        self._above: dict[Node, set[Node]] = defaultdict(set)
        # A key that no @context defines gives no IRI.
        for quad in (quad for quad in quads if ":" in quad.predicate.value):
            self._said[quad.subject][quad.predicate.value, quad.object] = None
            if not isinstance(quad.object, Literal) and quad.object != quad.subject:
                self._above[quad.object].add(quad.subject)
        self._said = dict(self._said)
        self._by_name: dict[tuple[Node, str], list[Node]] = defaultdict(list)
        for node, said in self._said.items():
            for predicate, target in said:
                name = predicate if predicate == RDF_TYPE else local_name(predicate)
                self._by_name[node, name].append(target)
        self._makers = {each for node in self._said for each in self._objects(node, *_MAKERS)}
        # Such a block stands beside the page's subject, and calls its questions the main entity.
        faqs = (node for node in self._said if "FAQPage" in self._types(node))
        questions = (each for node in faqs for each in self._objects(node, "mainEntity"))
        self._questions = {each for each in questions if not self._gives_address(each)}
        self._things = dict.fromkeys(filter(self._is_thing, self._said))

    def main_nodes(self) -> tuple[list[Node], bool]:
        """Several blocks may each give a part. Says too whether they name the id or its address."""
        subject = self._subject
        if subject.has_iri:
            if own := [
                n for n in self._said if isinstance(n, NamedNode) and n.value == subject.key
            ]:
                return own, True
            if not subject.is_at(subject.key.partition("#")[0]) or "#" in subject.key:
                raise NoAnswer("the reply does not describe it")
        things = self._things
        pointed = {
            target
            for node in self._said
            if self._is_own_page(node)
            for target in self._objects(node, "mainEntity", "primaryTopic")
        } - self._questions
        # A list of results has many.
        pointed = pointed if len(pointed) == 1 else set()
        free = [node for node in things if not self._is_part(node)]
        ways = (
            (True, (n for n in things if isinstance(n, NamedNode) and subject.is_at(n.value))),
            (False, (n for n in things if n in pointed)),
            (True, (n for n in free if self._gives_address(n))),
            (True, self._fullest(n for n in free if self._ends_in_id(n))),
            (False, (n for n in free if self._may_be_it(n))),
        )
        for is_sure, found in ways:
            if nodes := list(found):
                nodes = self._one_thing(nodes, guessing=not (is_sure or pointed))
                nodes += self._namesakes(nodes, free)
                return nodes, is_sure or any(map(self._gives_address, nodes))
        return self._last_resort(), False

    def about(self, nodes: Collection[Node], *, nested: bool) -> list[tuple[str, Node]]:
        """Their predicates and objects. What is `nested` has a dotted name, as in JSON."""
        found: dict[tuple[str, Node], None] = {}
        waiting = [(node, "", 0) for node in nodes]
        seen = {(node, "") for node in nodes}
        while waiting:
            node, path, depth = waiting.pop()
            for predicate, target in self._listed(node) if nested else self._said[node]:
                name = f"{path}.{local_name(predicate)}" if path else predicate
                if path and predicate == RDF_TYPE:
                    continue
                if not (nested and self._is_local(target)):
                    found[name, target] = None
                elif depth < MAX_DEPTH and (target, "") not in seen and (target, name) not in seen:
                    seen.add((target, name))
                    waiting += [(target, name, depth + 1)] * (target in self._things)
            if len(found) + len(seen) > MAX_TRIPLES:
                raise NoAnswer(f"it has over {MAX_TRIPLES:,} triples")
        return sorted(found, key=str)

    def _listed(self, node: Node) -> Iterator[tuple[str, Node]]:
        """The members of a list are several values."""
        for predicate, target in self._said[node]:
            cells = set()
            while target not in cells and (rest := self._objects(target, "rest")):
                cells.add(target)
                yield from ((predicate, each) for each in self._objects(target, "first"))
                target = rest[0]
            if _text(target) != f"{_LIST}nil":
                yield predicate, target

    def _one_thing(self, nodes: list[Node], *, guessing: bool) -> list[Node]:
        kinds: dict[tuple[str, ...], list[Node]] = defaultdict(list)
        among = set(nodes)
        for node in [node for node in nodes if among.isdisjoint(self._above[node])] or nodes:
            own = [] if self._is_local(node) else [_text(node)]
            kinds[*sorted(self._types(node)), *own].append(node)
        best = kinds[max(sorted(kinds), key=lambda k: sum(len(self._said[n]) for n in kinds[k]))]
        names = {frozenset(self._texts(node, "name")) for node in best} - {frozenset()}
        if len(names) > 1 or (guessing and len(kinds) > 1):
            raise NoAnswer("the reply describes several things, and does not say which it is")
        return best

    def _last_resort(self) -> list[Node]:
        """A page of one film or picture, or of plain text. An error page has no date."""
        media = [n for n in self._things if self._is_a(_MEDIA, n) and self._gives_address(n)]
        pages = (n for n in self._said if self._is_page(n) and self._is_own_page(n))
        dated = [n for n in pages if self._objects(n, "datePublished", "dateModified")]
        if not (media or dated):
            raise NoAnswer("the reply does not describe it")
        return self._one_thing(media or dated, guessing=False)

    def _fullest(self, nodes: Iterable[Node]) -> Iterator[Node]:
        """Other sites' names for it end the same, and only point at it."""
        yield from sorted(nodes, key=lambda node: (len(self._said[node]), _text(node)))[-1:]

    def _namesakes(self, nodes: list[Node], others: list[Node]) -> list[Node]:
        """A plugin for reviews repeats the thing's type and name, and nothing else that tells."""

        def known_as(node: Node) -> tuple[frozenset[str], frozenset[str]]:
            return frozenset(self._types(node)), frozenset(self._texts(node, "name"))

        own, among = set(filter(all, map(known_as, nodes))), set(nodes)
        alone = (node for node in others if node not in among and not self._above[node])
        return [node for node in alone if known_as(node) in own and self._may_be_it(node)]

    def _is_thing(self, node: Node) -> bool:
        """Neither the site, nor its owner, nor one of its pages."""
        if self._is_page(node) or self._is_a(_FURNITURE, node):
            return False
        is_home = any(map(self._subject.is_home, self._addresses(node)))
        return not is_home or self._is_a(_TERMS_OF_SALE, node)

    def _is_page(self, node: Node) -> bool:
        is_about_another = any(each in self._said for each in self._objects(node, "primaryTopic"))
        return is_about_another or is_page(self._types(node))

    def _is_part(self, node: Node) -> bool:
        is_nested = isinstance(node, BlankNode) and any(
            n in self._things for n in self._above[node]
        )
        return is_nested or self._is_a(_ACCESSORY, node) or node in self._questions

    def _is_own_page(self, node: Node) -> bool:
        if addresses := self._addresses(node):
            return any(self._subject.is_at(each.partition("#")[0]) for each in addresses)
        return self._subject.stayed and self._is_a(_PAGE, node)

    def _gives_address(self, node: Node) -> bool:
        subject, pages = self._subject, self._objects(node, "mainEntityOfPage")
        addresses = [*self._texts(node, "url"), *(_text(p).partition("#")[0] for p in pages)]
        ids = self._texts(node, *IDENTIFIERS)
        return any(map(subject.is_at, addresses)) or any(map(subject.is_id, ids))

    def _ends_in_id(self, node: Node) -> bool:
        iri, subject = _text(node), self._subject
        return not self._is_local(node) and iri != subject.base and end_of(iri) == subject.local_id

    def _may_be_it(self, node: Node) -> bool:
        """It stands alone on the entity's page, and does not say that it is elsewhere."""
        subject, urls = self._subject, self._texts(node, "url")
        if self._is_a(_PUBLISHER, node) and not urls:
            return False
        is_elsewhere = any(map(subject.is_elsewhere, urls))
        is_top = node not in self._makers if isinstance(node, NamedNode) else not self._above[node]
        return subject.stayed and self._is_local(node) and is_top and not is_elsewhere

    def _is_local(self, node: Node) -> bool:
        """It has no name that means anything outside this reply."""
        if not isinstance(node, NamedNode):
            return isinstance(node, BlankNode)
        page, mark, _ = node.value.partition("#")
        if mark and self._subject.is_at(page):
            return True
        is_variant = bool(mark) and self._subject.is_at(page.partition("?")[0])
        is_made_up = _GENERATED.match(node.value) is not None or self._is_a(_TERMS_OF_SALE, node)
        return node in self._said and (is_variant or is_made_up)

    def _is_a(self, kinds: re.Pattern[str], node: Node) -> bool:
        return any(map(kinds.fullmatch, self._types(node)))

    def _addresses(self, node: Node) -> list[str]:
        return [*([node.value] if isinstance(node, NamedNode) else []), *self._texts(node, "url")]

    def _types(self, node: Node) -> list[str]:
        return [local_name(text) for text in self._texts(node, RDF_TYPE)]

    def _texts(self, node: Node, *names: str) -> list[str]:
        return [_text(each) for each in self._objects(node, *names)]

    def _objects(self, node: Node, *names: str) -> list[Node]:
        """By the last part of the predicate, whatever its vocabulary."""
        return [target for name in names for target in self._by_name.get((node, name), ())]


def is_page(types: Collection[str]) -> bool:
    return bool(types) and all(map(_PAGE.fullmatch, types))


def _text(node: Node) -> str:
    return node.value if isinstance(node, NamedNode | Literal) else ""
