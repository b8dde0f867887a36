"""A wiki's pages and revisions, and the ways that editors change them."""

import copy
import hashlib
import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tests.wikibase.stream import Stream

EDITOR, ANONYMOUS, TEMPORARY = "ExampleEditor", "192.0.2.7", "~2026-12345-67"

_SITES = {
    "nb": "nowiki",
    "zh-hans": "zhwiki",
    "pt-br": "ptwiki",
    "en-gb": "enwiki",
    "yue": "zh_yuewiki",
    "be-tarask": "be_x_oldwiki",
    "nds-nl": "nds_nlwiki",
}


@dataclass
class Revision:
    id: int
    parent: int
    entity: str
    content: dict  # as stored: an entity with no datatypes on its snaks, or a redirect
    time: datetime
    user: str = EDITOR
    tags: list = field(default_factory=list)

    @property
    def sha1(self):
        return hashlib.sha1(json.dumps(self.content, sort_keys=True).encode()).hexdigest()


class Wiki:
    """Each change takes `at` (by default, now), and each edit `user` and `tags`."""

    def __init__(self, item_namespace=""):
        self.item_namespace = item_namespace
        self.pages = {}  # id -> revisions, oldest first
        self.revisions = {}
        self.deleted = set()
        self.log = []  # (time, id) of deletions and undeletions
        self.feed_starts = datetime.min.replace(tzinfo=UTC)
        self.articles = {}  # Wikipedia title -> intro
        self.article_redirects = {}
        self.long_languages = {"mul", "yue", "nds-nl"}  # known, beside the codes of two letters
        self.lag = -1  # as a wiki with no replicas reports it
        self.stream = Stream()
        self.traceless = set()  # the revisions that no feed tells of
        self._last_revision = 0

    def title(self, entity_id):
        namespace = "Property" if entity_id.startswith("P") else self.item_namespace
        return f"{namespace}:{entity_id}" if namespace else entity_id

    def head(self, entity_id):
        """The newest revision, or None where there is no page."""
        if entity_id in self.pages and entity_id not in self.deleted:
            return self.pages[entity_id][-1]
        return None

    def save(
        self,
        entity_id,
        content,
        *,
        user=EDITOR,
        at=None,
        tags=(),
        revision_id=None,
        traceless=False,
    ):
        """Store any content as a new revision, and give its id. An import is `traceless`."""
        history = self.pages.setdefault(entity_id, [])
        revision = Revision(
            revision_id or self._last_revision + 1,
            history[-1].id if history else 0,
            entity_id,
            content,
            _time(at),
            user,
            list(tags),
        )
        history.append(revision)
        self.revisions[revision.id] = revision
        self._last_revision = revision.id
        if traceless:
            self.traceless.add(revision.id)
        else:
            self.stream.publish(
                self.title(entity_id), "edit" if history[1:] else "create", revision.id, at
            )
        return revision.id

    def edit(
        self, entity_id, *, user=EDITOR, at=None, tags=(), language="en", traceless=False, **parts
    ):
        """Create or change an entity, and give the new revision's id.

        Parts are label, description, aliases, sitelink, datatype and properties. A property takes
        an id, a string or a list of them, and [] removes it.
        """
        content = (
            copy.deepcopy(self.pages[entity_id][-1].content) if entity_id in self.pages else {}
        )
        if "id" not in content:
            content = _empty(entity_id)
        for part, value in parts.items():
            if part in ("label", "description"):
                content[f"{part}s"][language] = {"language": language, "value": value}
            elif part == "aliases":
                content[part][language] = [{"language": language, "value": v} for v in value]
            elif part == "sitelink":
                site = _SITES.get(language, f"{language}wiki")
                content["sitelinks"][site] = {"site": site, "title": value, "badges": []}
            elif part == "datatype":
                content[part] = value
            else:
                values = value if isinstance(value, list) else [value]
                claims = content["claims"]
                claims[part] = [_statement(entity_id, part, n, v) for n, v in enumerate(values)]
                if not values:
                    del claims[part]
        return self.save(entity_id, content, user=user, at=at, tags=tags, traceless=traceless)

    def revert(self, entity_id, to, *, tag="mw-rollback", **how):
        """Restore a revision, and tag the ones after it."""
        for revision in self.pages[entity_id]:
            if revision.id > to:
                revision.tags.append("mw-reverted")
        return self.save(entity_id, self.revisions[to].content, tags=[tag], **how)

    def undo(self, revision_id, restored, **how):
        """Take one edit back from under later ones. `restored` are the parts that it changed."""
        revision = self.revisions[revision_id]
        revision.tags.append("mw-reverted")
        return self.edit(revision.entity, tags=["mw-undo"], **restored, **how)

    @contextmanager
    def lagging(self, since):
        """Answer as a replica that has yet to get this revision and the later ones."""
        whole = self.pages, self.revisions, self.lag
        self.revisions = {key: r for key, r in self.revisions.items() if key < since}
        pages = {key: [r for r in page if r.id < since] for key, page in self.pages.items()}
        self.pages, self.lag = {key: page for key, page in pages.items() if page}, 3
        try:
            yield
        finally:
            self.pages, self.revisions, self.lag = whole

    def merge(self, source, target, **how):
        """As Wikibase does: move the statements, empty the source, then redirect it."""
        merged = copy.deepcopy(self.head(target).content)
        for property_id, statements in self.head(source).content["claims"].items():
            moved = [s | {"id": f"{target}${s['id'].replace('$', '-')}"} for s in statements]
            merged["claims"].setdefault(property_id, []).extend(moved)
        self.save(source, _empty(source), **how)
        self.save(target, merged, **how)
        return self.save(source, {"entity": source, "redirect": target}, **how)

    def delete(self, entity_id, at=None, *, traceless=False):
        """A suppressed deletion, and one whose log entry is hidden, are `traceless`."""
        self.deleted.add(entity_id)
        if not traceless:
            self._log(entity_id, "delete", at)

    def undelete(self, entity_id, at=None, without=()):
        """The same revisions come back, but for those that the admin leaves out."""
        for revision_id in without:
            self.pages[entity_id].remove(self.revisions.pop(revision_id))
        self.deleted.remove(entity_id)
        self._log(entity_id, "undelete", at)

    def _log(self, entity_id, kind, at):
        self.log.append((_time(at), entity_id))
        self.stream.publish(self.title(entity_id), kind, self.pages[entity_id][-1].id, at)


def _time(at):
    return (at or datetime.now(UTC)).replace(microsecond=0)


def _empty(entity_id):
    parts = {"labels": {}, "descriptions": {}, "aliases": {}, "claims": {}}
    if entity_id.startswith("P"):
        return {"type": "property", "datatype": "string", "id": entity_id, **parts}
    return {"type": "item", "id": entity_id, **parts, "sitelinks": {}}


def _statement(entity_id, property_id, number, value):
    datavalue = {"value": value, "type": "string"}
    if re.fullmatch(r"Q\d+", value):
        target = {"entity-type": "item", "numeric-id": int(value[1:]), "id": value}
        datavalue = {"value": target, "type": "wikibase-entityid"}
    return {
        "mainsnak": {"snaktype": "value", "property": property_id, "datavalue": datavalue},
        "type": "statement",
        "id": f"{entity_id}${property_id}-{number}",
        "rank": "normal",
    }
