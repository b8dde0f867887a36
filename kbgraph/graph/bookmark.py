"""How far a source's feed of changes has been read, and so what it vouches for.

An entity or a name that was found level with the wiki at `since` or later is level still, up to
`cursor`. Whatever the feed named and no check has settled loses that standing: it is doubted.
"""

from msgspec import Struct
from msgspec.structs import replace

# In place of the time at which something was last found level.
NEVER, DOUBTED = 0, 1
WAITING = 2  # a name that was asked for, and for which the wiki has nothing to take yet
FOUND_LEVEL = 3  # earlier than any real time, and later than those three


class Bookmark(Struct, frozen=True, omit_defaults=True):
    # By the wiki's clock, the stretch of the feed that has been read with no gap.
    since: int = 0
    cursor: int = 0
    # The real checks behind the feed go round in the order of the ids.
    rotation: str = ""
    rotated_at: int = 0
    fresh_at: int = 0  # when all of the copy was last known to be level, by our clock

    def after_gap(self, now: int) -> "Bookmark":
        return replace(self, since=now, cursor=now)
