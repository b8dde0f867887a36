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
_PUBLISHER = re.compile(r".*Organization|Corporation|Brand")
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
        }
        # A list of results has many.
        pointed = pointed if len(pointed) == 1 else set()
        free = [node for node in things if not self._is_part(node)]
        ways = (
            (True, (n for n in things if self._is_named(n))),
            (False, (n for n in things if n in pointed)),
            (True, (n for n in free if self._gives_address(n))),
            (True, (n for n in free if self._ends_in_id(n))),
            (False, (n for n in free if self._may_be_it(n))),
        )
        for is_sure, found in ways:
            if nodes := list(found):
                nodes = self._one_thing(nodes, guessing=not (is_sure or pointed))
                return nodes, is_sure or any(map(self._gives_address, nodes))
        raise NoAnswer("the reply does not describe it")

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

    def _is_thing(self, node: Node) -> bool:
        """Neither the site, nor its owner, nor one of its pages."""
        types = self._types(node)
        if any(map(_FURNITURE.fullmatch, types)):
            return False
        is_page = bool(types) and all(map(_PAGE.fullmatch, types))
        return not (is_page or any(map(self._subject.is_home, self._addresses(node))))

    def _is_part(self, node: Node) -> bool:
        is_nested = isinstance(node, BlankNode) and any(
            n in self._things for n in self._above[node]
        )
        return is_nested or any(map(_ACCESSORY.fullmatch, self._types(node)))

    def _is_own_page(self, node: Node) -> bool:
        if addresses := self._addresses(node):
            return any(self._subject.is_at(each.partition("#")[0]) for each in addresses)
        return self._subject.stayed and any(map(_PAGE.fullmatch, self._types(node)))

    def _is_named(self, node: Node) -> bool:
        """By its address. One that only points at another node is the document about that."""
        points = any(each in self._said for each in self._objects(node, "primaryTopic"))
        return isinstance(node, NamedNode) and self._subject.is_at(node.value) and not points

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
        types, subject = self._types(node), self._subject
        urls = self._texts(node, "url")
        if any(map(_PUBLISHER.fullmatch, types)) and not urls:
            return False
        site = subject.base.split("/")[2]
        is_elsewhere = any(url.startswith("/") or f"//{site}/" in url for url in urls)
        is_top = node not in self._makers if isinstance(node, NamedNode) else not self._above[node]
        return subject.stayed and self._is_local(node) and is_top and not is_elsewhere

    def _is_local(self, node: Node) -> bool:
        """It has no name that means anything outside this reply."""
        if not isinstance(node, NamedNode):
            return isinstance(node, BlankNode)
        page, mark, _ = node.value.partition("#")
        is_part = bool(mark) and self._subject.is_at(page)
        return is_part or (node in self._said and _GENERATED.match(node.value) is not None)

    def _addresses(self, node: Node) -> list[str]:
        return [*([node.value] if isinstance(node, NamedNode) else []), *self._texts(node, "url")]

    def _types(self, node: Node) -> list[str]:
        return [local_name(text) for text in self._texts(node, RDF_TYPE)]

    def _texts(self, node: Node, *names: str) -> list[str]:
        return [_text(each) for each in self._objects(node, *names)]

    def _objects(self, node: Node, *names: str) -> list[Node]:
        """By the last part of the predicate, whatever its vocabulary."""
        return [target for name in names for target in self._by_name.get((node, name), ())]


def _text(node: Node) -> str:
    return node.value if isinstance(node, NamedNode | Literal) else ""
