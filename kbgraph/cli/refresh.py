"""load, sync and label."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kbgraph.cli import reading
from kbgraph.cli.options import AsOf, Contact, DryRun, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_edits, print_rows
from kbgraph.errors import StoppedEarly
from kbgraph.phrases import counted
from kbgraph.results import LabelRow

if TYPE_CHECKING:
    from kbgraph.refresh.outcome import Outcome

app = typer.Typer()
log = logging.getLogger(__name__)


@app.command(epilog="Example: kbgraph load --source wikidata --ids Q42,Q1 --contact me@example.org")
def load(
    context: typer.Context,
    paths: Annotated[
        list[str] | None,
        typer.Argument(help="Tables, Wikibase JSON, RDF, folders of them, or - for stdin."),
    ] = None,
    source: reading.SourceAddress = None,
    ids: Annotated[
        list[str] | None, typer.Option(help="Ids, entity addresses, or a file of them.")
    ] = None,
    sparql: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A SPARQL query that selects the entities.")
    ] = None,
    follow: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Also track linked entities: P19, 'P31/P279*', or '*'."),
    ] = None,
    depth: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most links to follow on a path.")
    ] = None,
    set_name: Annotated[
        str | None, typer.Option("--set", metavar="NAME", help="A name for this set of entities.")
    ] = None,
    names: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labels for properties and linked ids.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the first entities, and write nothing.")
    ] = False,
    name: reading.Name = None,
    force: reading.Force = False,
    complete: reading.Complete = None,
    key: reading.KeyOption = None,
    entity_column: reading.EntityColumn = "entity",
    attribute_column: reading.AttributeColumn = "attribute",
    value_column: reading.ValueColumn = "value",
    shape: reading.Shape = None,
    sheet: reading.Sheet = None,
    link_attribute: reading.LinkAttribute = None,
    text_attribute: reading.TextAttribute = None,
    claim: reading.ClaimOption = None,
    input_format: reading.InputFormat = None,
    encoding: reading.Encoding = None,
    contact: Contact = None,
    hold_back: reading.HoldBack = None,
    max_requests: reading.MaxRequests = None,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Copy entities from files, a Wikibase or a site, and start tracking them."""
    paths = paths or []
    if source and ids:  # in `--ids Q1 Q2`, the shell hands us Q2 as an argument
        ids, paths = ids + paths, []
    outcomes = open_kb(context).load(
        *paths,
        source=source,
        ids=ids or (),
        sparql=sparql,
        follow=follow or (),
        depth=depth,
        set=set_name,
        name=name,
        names=names,
        options=reading.read_options(context),
        complete=complete,
        key=key,
        force=force,
        contact=contact,
        hold_back=hold_back,
        max_requests=max_requests,
        as_of=as_of,
        dry_run=dry_run,
    )
    last = outcomes[-1]
    print_rows(last.preview if dry_run else [outcome.summary() for outcome in outcomes], output)
    if last.read_as:
        log.info("Read %s.", last.read_as)
    if dry_run:
        log.info(
            f"Dry run, nothing written: {counted(last.counts['new'], 'new entity')}, "
            f"{last.counts['changed']:,} changed and {last.counts['unchanged']:,} unchanged."
        )
    elif last.set_name:
        log.info("Remembered as the set %r, whose members `run` and `watch` follow.", last.set_name)
    _remark_on(last)


@app.command(epilog="Example: kbgraph sync --budget 500 --dry-run")
def sync(
    context: typer.Context,
    source: reading.SourceAddress = None,
    budget: Annotated[int | None, typer.Option(min=0, help="How many entities to check.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Check every entity.")] = False,
    dry_run: DryRun = False,
    name: reading.Name = None,
    force: reading.Force = False,
    complete: reading.Complete = None,
    key: reading.KeyOption = None,
    entity_column: reading.EntityColumn = "entity",
    attribute_column: reading.AttributeColumn = "attribute",
    value_column: reading.ValueColumn = "value",
    shape: reading.Shape = None,
    sheet: reading.Sheet = None,
    link_attribute: reading.LinkAttribute = None,
    text_attribute: reading.TextAttribute = None,
    input_format: reading.InputFormat = None,
    encoding: reading.Encoding = None,
    contact: Contact = None,
    hold_back: reading.HoldBack = None,
    max_requests: reading.MaxRequests = None,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Check entities against their source, by priority, and update those that changed."""
    outcome = open_kb(context).sync(
        source,
        budget=budget,
        all=everything,
        dry_run=dry_run,
        name=name,
        options=reading.read_options(context),
        complete=complete,
        key=key,
        force=force,
        contact=contact,
        hold_back=hold_back,
        max_requests=max_requests,
        as_of=as_of,
    )
    print_edits(outcome.edits, output)
    counts = outcome.counts
    cost = f", by {outcome.way} in {counted(outcome.requests, 'request')}" * bool(outcome.requests)
    log.info(
        f"{'Dry run, nothing written' if dry_run else f'Run {outcome.run}'}: checked "
        f"{counted(outcome.compared, 'entity')}{cost}; "
        f"{counts['changed']:,} changed "
        f"({counts['add']:,} added, {counts['replace']:,} replaced, {counts['remove']:,} removed)."
    )
    _remark_on(outcome)
    # That a file which was named is older than the graph is an answer, and no failure.
    if budget != 0 and not (source and counts["older"]):
        outcome.require_success()


@app.command(epilog="Example: kbgraph label --windows 12")
def label(
    context: typer.Context,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="The wiki to read. Default: each one loaded.")
    ] = None,
    windows: Annotated[
        int, typer.Option(min=1, max=120, help="How many windows of a wiki's past to read.")
    ] = 6,
    name: reading.Name = None,
    contact: Contact = None,
    max_requests: reading.MaxRequests = None,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Work out when entities changed, for `train`. From a Wikibase, read past revisions."""
    rows = open_kb(context).label(
        source, windows=windows, name=name, contact=contact, max_requests=max_requests, as_of=as_of
    )
    print_rows(rows, output, LabelRow.__annotations__)
    if not rows:
        log.info("No entity has been checked twice. Load dated snapshots, or sync later.")


_REMARKS = {
    "not_seen": "Entities not seen in the source, and so left alone: {:,}.",
    "untracked": "Entities in the source that are not tracked: {:,}. `kbgraph load` adds them.",
    "barred": "Entities left out because you untracked them: {:,}. `load --ids` tracks one again.",
    "waiting": "Entities that have changed, and wait for a sync with room in its budget: {:,}.",
    "renamed": "Mentioned entities and properties that were renamed, merged or deleted: {:,}.",
    "older": "Entities left alone because the graph's copy is newer: {:,}. See --as-of.",
    "partial": "Entities whose statements the source did not give, and so left alone: {:,}.",
    "adjusted": "Entities that were edited because the settings changed: {:,}.",
    "repaired": "Entities where an edit by hand was repaired: {:,}. `kbgraph pin` makes one last.",
    "overtaken": "Entities that were edited meanwhile, and so left for the next sync: {:,}.",
    "held_back": "Entities with an edit that waits out the hold-back: {:,}.",
    "conflicts": "Entities where the source and you disagree: {:,}. See `kbgraph query conflicts`.",
}


def _remark_on(outcome: "Outcome") -> None:
    for count, remark in _REMARKS.items():
        if number := outcome.counts.get(count):
            log.warning(remark.format(number))
    for pair in outcome.doubtful:
        log.warning("Left apart: the {kind} {old!r} may now be {new!r} ({doubt}).".format(**pair))
    if outcome.stopped:
        raise StoppedEarly(outcome.stopped)
