from typing import Annotated

from msgspec import Meta, Struct

from kbgraph.graph.sources import KeyKind

DEFAULT_BUDGET = 1000


class SyncSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """What `sync` does when its options do not say."""

    source: Annotated[
        str,
        Meta(description="A file, a folder, wikidata, or an address. Empty: the one last read."),
    ] = ""
    name: Annotated[
        str,
        Meta(description="The source that `sync` means, and that `key` and `complete` are for."),
    ] = ""
    budget: Annotated[
        int,
        Meta(
            ge=0,
            description="Entities to check in one sync. 0: all of a Wikibase, and 1,000 of any "
            "other source.",
        ),
    ] = 0
    max_requests: Annotated[
        int, Meta(ge=0, description="Requests to a live source in one sync. 0: no cap.")
    ] = 0
    hold_back: Annotated[
        str, Meta(description="How long edits by anonymous or temporary accounts wait.")
    ] = "6h"
    recheck: Annotated[
        str,
        Meta(description="Check each entity directly this often, in case a feed missed an edit."),
    ] = "7d"
    follow_limit: Annotated[
        int, Meta(ge=1, description="The most entities that the paths of one set may add.")
    ] = 25_000
    untrack_left: Annotated[
        bool, Meta(description="`run` and `watch` untrack the members that have left their sets.")
    ] = False
    key: Annotated[KeyKind, Meta(description="Give name to recognise renames in a table.")] = "id"
    complete: Annotated[
        bool, Meta(description="The files are the whole source: retire what they lack.")
    ] = False
