"""What a reading makes of a source's state of an entity."""

from collections import Counter

from msgspec.structs import replace

from kbgraph.graph import Entity, Gone, Reading, Statement, Unchanged
from kbgraph.graph.entities import DAMAGED, part_of
from kbgraph.graph.stored import Presence, SourceState, content_digest, digest
from kbgraph.refresh.plan.edition import Edition
from kbgraph.store.read.entities import Held


def heard(reading: Reading, before: SourceState, edition: Edition) -> SourceState:
    """The state with the source's new word in it, and the graph's side as it was."""
    if isinstance(reading, Unchanged):
        return replace(before, held_back=reading.held_back)
    if isinstance(reading, Gone):
        return replace(
            before, digest=digest(reading.merged_into), held_back=None, validator="", record=""
        )
    said = content_digest(reading)
    is_repeat = said == before.digest and reading.revision == before.revision
    if is_repeat and edition.from_file:
        # A file that repeats what we have takes nothing from what a live check has found.
        partial, held_back = before.partial and _is_partial(reading), before.held_back
        validator = before.validator
    else:
        partial, held_back = _is_partial(reading), reading.held_back
        validator = reading.validator
    return replace(
        before,
        digest=said,
        revision=reading.revision,
        selection=edition.selection,
        version=before.version if said == before.digest else edition.version,
        partial=partial,
        held_back=held_back,
        validator=validator,
        record=before.record if is_repeat and not edition.from_file else reading.record,
    )


def settled(state: SourceState, reading: Reading, copy: Entity, edition: Edition) -> SourceState:
    """The state once the graph holds this copy."""
    presence: Presence = "tracked"
    target = None
    if isinstance(reading, Gone):
        target = reading.merged_into
        presence = "merged" if target else "retired" if edition.from_file else "deleted"
    state = replace(state.sized(copy), state=presence, merged_into=target)
    return replace(state, undone=False, undone_to=None, shown=0)


def is_older(reading: Reading, held: Held, after: SourceState, edition: Edition) -> bool:
    if isinstance(reading, Unchanged):
        return False
    before = held.state
    revision = reading.revision if isinstance(reading, Entity) else None
    if revision is not None and before.revision is not None:
        # An undeletion keeps its revision, so only the wiki itself can tell of one.
        if edition.from_file and before.state in ("deleted", "merged"):
            return revision <= before.revision
        from_wiki = edition.keep is not None and not edition.from_file
        withdrawn = reading.withdrawn if from_wiki and isinstance(reading, Entity) else None
        return revision < before.revision and withdrawn != before.revision
    if edition.until is None:
        return False
    differs = after.digest != before.digest
    # Nothing shows that a record with no revision is as new as what the wiki itself gave.
    if edition.tops_up_live and before.revision is not None and isinstance(reading, Entity):
        return True
    return edition.until <= held.checked or (differs and edition.version < before.version)


def silent_parts(reading: Entity, before: SourceState, edition: Edition) -> tuple[str, ...]:
    """In a file that is the whole source, a newer record's silence does mean that there is none."""
    newer = reading.revision is None or reading.revision > (before.revision or 0)
    return () if edition.complete and newer else reading.omits


def unspoken_facts(held: Entity, reading: Entity, silent: tuple[str, ...]) -> list[Statement]:
    """What stays as it is held. For a damaged record, that is each attribute that would lose."""
    lost = Counter(held.facts) - Counter(reading.facts) if DAMAGED in reading.omits else ()
    losing = {fact.property for fact in lost}
    return [fact for fact in held.facts if fact.property in losing or part_of(fact) in silent]


def _is_partial(reading: Entity) -> bool:
    return reading.revision is not None and not set(reading.omits) <= {"summary"}
