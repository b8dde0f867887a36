from typing import Annotated, Literal

from msgspec import Meta, Struct


class SyncSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """What `sync` does when its options do not say."""

    source: Annotated[
        str,
        Meta(description="A file, a folder, an api.php address or wikidata. Empty: as last read."),
    ] = ""
    name: Annotated[
        str,
        Meta(description="The source that `sync` means, and that `key` and `complete` are for."),
    ] = ""
    budget: Annotated[int, Meta(ge=1, description="Entities to check in one sync.")] = 1000
    max_requests: Annotated[
        int, Meta(ge=0, description="Requests to a live source in one sync. 0: no cap.")
    ] = 0
    hold_back: Annotated[
        str, Meta(description="How long edits by anonymous or temporary accounts wait.")
    ] = "6h"
    key: Annotated[
        Literal["id", "name"], Meta(description="With name, renames in a table are recognised.")
    ] = "id"
    complete: Annotated[
        bool, Meta(description="The files are the whole source: retire what they lack.")
    ] = False
