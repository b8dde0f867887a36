"""Keep each property's type, key and role. The commoner of two that share a name has it plain."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

from msgspec.structs import replace

from kbgraph.graph.derived.namer import PropertyNamer, rivals
from kbgraph.graph.derived.names import is_named
from kbgraph.graph.derived.roles import role_of
from kbgraph.graph.derived.vocabulary import EXTERNAL_ID, Property, Vocabulary
from kbgraph.store.database import Database
from kbgraph.store.names import write_properties
from kbgraph.store.read.in_use import count_edges

# People's queries may already use a type, so it passes only to a property this much commoner.
_INCUMBENT = 10
_MOST_NOTICES = 5

log = logging.getLogger(__name__)


class PropertyNames:
    def __init__(
        self,
        db: Database,
        vocabulary: Vocabulary,
        overrides: Mapping[str, str],
        save: Callable[[], None],
    ) -> None:
        """`save` stores `vocabulary.applied`."""
        self.uses = Counter[str]()  # the statements that this run has written, by property
        self._db, self._vocabulary, self._save = db, vocabulary, save
        self._known, self._applied = vocabulary.properties, vocabulary.applied
        self._namer = PropertyNamer(self._known.values(), overrides)
        self._qualifiers: set[str] = set()
        self._newly_typed: set[str] = set()

    def count(self, uses: Mapping[str, int], qualifiers: Collection[str]) -> None:
        """Call it before the statements are written. Only what is in use takes a name."""
        self.uses.update(uses)
        self._qualifiers.update(qualifiers)
        known = self._known
        waiting = {key for key in qualifiers if key in known and not known[key].key}
        waiting |= {key for key in uses if key in known and self._lacks_type(known[key])}
        self._store(self.complete([known[key] for key in waiting]))

    def complete(self, properties: list[Property], retype: Collection[str] = ()) -> list[Property]:
        """These properties with their types and keys. A name is fixed once it is from a label."""
        completed, roles = [], dict(self._applied.roles)
        for prop in sorted(properties, key=lambda p: (-self.uses[p.id], len(p.id), p.id)):
            old = self._known.get(prop.id, prop)
            anew = is_named(prop) and not is_named(old)
            if anew or prop.id not in roles or prop.datatype != old.datatype:
                roles.pop(prop.id, None)
                roles |= {prop.id: role} if (role := role_of(prop, self._vocabulary)) else {}
            if prop.key or prop.id in self._qualifiers:
                prop = self._namer.keyed(prop, roles.get(prop.id), anew=anew)
            anew |= prop.id in retype
            completed.append(self._namer.typed(prop, self.uses[prop.id], anew=anew))
        return self._marked(completed, roles)

    def follow_settings(self, retyped: Collection[str], recast: Collection[str]) -> None:
        """These properties have other `types` or `roles` under [graph] than they had."""
        known, overrides = self._known, self._namer.overrides
        given = set(overrides.values())
        displaced = [p.id for p in known.values() if p.type in given and p.id not in overrides]
        displaced = [key for key in displaced if key not in retyped]
        self._namer.release(known[key] for key in retyped if key in known)
        for key in recast:
            self._applied.roles.pop(key, None)
        self._applied.stale |= known.keys() & recast
        renewed = [known[key] for key in known.keys() & {*retyped, *recast, *displaced}]
        self._store(self.complete(renewed, {*retyped, *displaced}))

    def settle(self) -> None:
        """Call it once the direct edges are up to date, since it counts them."""
        if left_out := sum(map(self._lacks_type, map(self._known.get, self.uses))):
            log.warning("%s rare attributes get no direct edges: too many do.", f"{left_out:,}")
        changed, notices = [], []
        for holder, others in rivals(self._known.values()).items() if self._applied.direct else ():
            ids = {holder.id, *(other.id for other in others)}
            if ids.isdisjoint(self.uses) and ids.isdisjoint(self._newly_typed):
                continue
            sizes = {prop: count_edges(self._db, str(prop.type)) for prop in (holder, *others)}
            rival = max(others, key=sizes.__getitem__)
            margin = 1 if holder.id in self._newly_typed else _INCUMBENT
            if sizes[rival] > margin * sizes[holder] and ids.isdisjoint(self._namer.overrides):
                loser = replace(holder, type=None)
                loser = self._namer.typed(holder, 1, anew=True) if sizes[holder] else loser
                changed += [winner := replace(rival, type=holder.type), loser]
                if sizes[holder] or rival.id not in self._newly_typed:
                    notices.append(_notice(winner, [loser], "now "))
            elif not ids.isdisjoint(self._newly_typed):
                notices.append(_notice(holder, others, ""))
        self._store(self._marked(changed, self._applied.roles))
        for notice in notices[:_MOST_NOTICES]:
            log.warning("%s [graph] types chooses other names.", notice)
        if more := len(notices[_MOST_NOTICES:]):
            log.warning("%s more names are shared. `kbgraph schema --all` lists them.", f"{more:,}")

    def _lacks_type(self, prop: Property | None) -> bool:
        return prop is not None and prop.type is None and prop.datatype != EXTERNAL_ID

    def _marked(self, properties: list[Property], roles: dict[str, str]) -> list[Property]:
        """Save what these outdate, before they are stored."""
        applied, known = self._applied, self._known
        recast = {key for key, _ in roles.items() ^ applied.roles.items()}
        stale = known.keys() & recast
        for new in properties:
            old = known.get(new.id)
            if new.type and not (old and old.type == new.type):
                self._newly_typed.add(new.id)
            if old and self._outdates(old, new):
                stale.add(new.id)
            if old and old.type and old.type != new.type:
                applied.former_types.setdefault(new.id, set()).add(old.type)
        if stale or recast:
            applied.roles, applied.stale = roles, applied.stale | stale
            self._save()
        return properties

    def _outdates(self, old: Property, new: Property) -> bool:
        # A first type is given before the first statement, unless there was no room for one.
        in_use = old.type or old.datatype == EXTERNAL_ID or not self._namer.has_room(1)
        return bool(
            (in_use and old.type != new.type)
            or (old.key and old.key != new.key)
            or (old.datatype == EXTERNAL_ID) != (new.datatype == EXTERNAL_ID)
        )

    def _store(self, properties: list[Property]) -> None:
        write_properties(self._db, self._known, [], lambda _: properties)


def _notice(holder: Property, others: Iterable[Property], now: str) -> str:
    rest = [f"{prop.id[:60]!r} has :{prop.type}" for prop in others if prop.type][:3]
    return ", and ".join([f":{holder.type} {now}stands for {holder.id[:60]!r}", *rest]) + "."
