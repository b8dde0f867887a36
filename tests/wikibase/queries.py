"""The stand-in's `action=query`, as with `formatversion=2`."""

import json
from datetime import UTC, datetime

from tests.wikibase.entities import ENTITY, Refused, several, stamp
from tests.wikibase.stream import WIKI_ID
from tests.wikibase.wiki import ANONYMOUS, TEMPORARY


def query(wiki, params):
    if "revids" in params:
        reply = _by_revision(wiki, params)
        if params.get("siprop") == "dbrepllag":
            reply["query"]["dbrepllag"] = [{"host": "", "lag": wiki.lag}]
        if params.get("list") == "allrevisions":
            heads = sorted(filter(None, map(wiki.head, wiki.pages)), key=lambda head: head.id)
            reply["query"]["allrevisions"] = [
                _page(wiki, head.entity) | {"revisions": [_revision(head, params)]}
                for head in heads[-1:]
            ]
        return reply
    if params.get("meta") == "siteinfo":
        return _reply(_site_info(wiki))
    if params.get("list") == "recentchanges":
        return _recent_changes(wiki, params)
    if params.get("prop") == "extracts":
        return _extracts(wiki, params)
    return _by_title(wiki, params)


def _reply(result, **more):
    result = {key: part for key, part in result.items() if part or key == "recentchanges"}
    if more:
        return {"continue": {**more, "continue": "||"}, "query": result}
    return {"batchcomplete": True, "query": result}


def _namespace(wiki, entity_id):
    if entity_id.startswith("P"):
        return 122 if wiki.item_namespace else 120
    return 120 if wiki.item_namespace else 0


def _site_info(wiki):
    spaces = {"0": {"id": 0, "name": ""}}
    for letter, name, model in [("Q", wiki.item_namespace, "item"), ("P", "Property", "property")]:
        number = _namespace(wiki, letter)
        spaces[str(number)] = {"id": number, "name": name}
        spaces[str(number)]["defaultcontentmodel"] = f"wikibase-{model}"
    general = {"time": stamp(datetime.now(UTC)), "wikibase-sparql": wiki.sparql_url}
    general |= {
        "wikibase-conceptbaseuri": ENTITY,
        "wikiid": WIKI_ID,
        "servername": wiki.stream.domain,
    }
    return {"general": general, "namespaces": spaces}


def _revision(revision, params):
    parts = params.get("rvprop", "ids|timestamp|user").split("|")
    row = {"revid": revision.id, "parentid": revision.parent}
    if "timestamp" in parts:
        row["timestamp"] = stamp(revision.time)
    if "user" in parts:
        row["user"] = revision.user
        if revision.user in (ANONYMOUS, TEMPORARY, "127.0.0.1"):
            row["temp" if revision.user == TEMPORARY else "anon"] = True
    if "tags" in parts:
        row["tags"] = revision.tags
    if "sha1" in parts:
        row["sha1"] = revision.sha1
    if "content" in parts:
        stored = {key: [] if part == {} else part for key, part in revision.content.items()}
        row["slots"] = {"main": {"content": json.dumps(stored)}}
    return row


def _page(wiki, entity_id):
    return {"ns": _namespace(wiki, entity_id), "title": wiki.title(entity_id)}


def _by_title(wiki, params):
    titles = several(params, "titles")
    if "rvlimit" in params and len(titles) > 1:
        raise Refused("invalidparammix")
    pages, hops, more = {}, {}, {}
    for title in titles:
        entity_id = title.rpartition(":")[2]
        head = wiki.head(entity_id) if wiki.title(entity_id) == title else None
        while "redirects" in params and head and "redirect" in head.content and title not in hops:
            entity_id = head.content["redirect"]
            hops[title] = wiki.title(entity_id)
            title, head = hops[title], wiki.head(entity_id)
        if title in hops:
            continue
        page = pages[title] = _page(wiki, entity_id) | {"title": title}
        if "<" in title:
            pages[title] = {"title": title, "invalid": True}
        elif head is None:
            page["missing"] = True
        elif params["prop"] == "info":
            page["lastrevid"] = head.id
            page |= {"redirect": True} if "redirect" in head.content else {}
        else:
            start = int(params.get("rvcontinue", head.id))
            limit = min(int(params.get("rvlimit", 1)), wiki.page_size)
            history = [r for r in reversed(wiki.pages[entity_id]) if r.id <= start]
            page["revisions"] = [_revision(revision, params) for revision in history[:limit]]
            if "rvlimit" in params and history[limit:]:
                more = {"rvcontinue": str(history[limit].id)}
    redirects = [{"from": source, "to": target} for source, target in hops.items()]
    return _reply({"redirects": redirects, "pages": list(pages.values())}, **more)


def _by_revision(wiki, params):
    pages, bad, more, sent = {}, {}, {}, 0
    for number in sorted(map(int, several(params, "revids"))):
        revision = wiki.revisions.get(number)
        if revision is None or revision.entity in wiki.deleted:
            bad[str(number)] = {"revid": number, "missing": True}
            continue
        page = pages.setdefault(revision.entity, _page(wiki, revision.entity))
        if sent == wiki.page_size:
            more = more or {"rvcontinue": number}
        elif number >= int(params.get("rvcontinue", 0)):
            page.setdefault("revisions", []).append(_revision(revision, params))
            sent += 1
    return _reply({"badrevids": bad, "pages": list(pages.values())}, **more)


def _recent_changes(wiki, params):
    # Deletion takes a page's edits out of the feed for good.
    deleted_at = {entity_id: time for time, entity_id in wiki.log}
    rows = [(time, -number, "log", key) for number, (time, key) in enumerate(wiki.log[:], 1)]
    rows += [
        (r.time, r.id, "edit" if r.parent else "new", r.entity)
        for r in [*wiki.revisions.values()]
        if r.id not in wiki.traceless
        if r.entity not in deleted_at or r.time > deleted_at[r.entity]
    ]
    rows = sorted((row for row in rows if row[0] >= wiki.feed_starts), reverse=True)
    start = int(params.get("rccontinue", 0))
    end = start + min(int(params["rclimit"]), wiki.page_size)
    changes = [
        {"type": kind, **_page(wiki, entity_id), "timestamp": stamp(time)}
        | ({"revid": max(n, 0)} if "ids" in params["rcprop"] else {})
        for time, n, kind, entity_id in rows[start:end]
    ]
    return _reply({"recentchanges": changes}, **({"rccontinue": str(end)} if rows[end:] else {}))


def _extracts(wiki, params):
    titles = several(params, "titles")
    hops = {
        title: wiki.article_redirects[title] for title in titles if title in wiki.article_redirects
    }
    pages = [{"title": hops.get(title, title)} for title in titles]
    found = [page for page in pages if page["title"] in wiki.articles]
    for page in pages:
        page |= {} if page["title"] in wiki.articles else {"missing": True}
    start = int(params.get("excontinue", 0))
    end = start + min(20 if "exintro" in params else 1, wiki.page_size)
    for page in found[start:end]:
        page["extract"] = wiki.articles[page["title"]]
    redirects = [{"from": source, "to": target} for source, target in hops.items()]
    more = {"excontinue": end} if found[end:] else {}
    return _reply({"redirects": redirects, "pages": pages}, **more)
