"""Commands that check and correct the copy."""

import logging
from typing import Annotated

import typer

from kbgraph.cli import reading
from kbgraph.cli.options import AsOf, Contact, DryRun, EntityName, Format, OutputFormat, open_kb
from kbgraph.cli.output import print_edits
from kbgraph.errors import KbgraphError, StoppedEarly

app = typer.Typer()
log = logging.getLogger(__name__)

Attribute = Annotated[str, typer.Argument(help="A property's id or name, or a term such as label.")]


@app.command(epilog="Example: kbgraph verify --sample 400")
def verify(
    context: typer.Context,
    source: reading.SourceAddress = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Compare this many, not all.")] = None,
    repair: Annotated[bool, typer.Option("--repair", help="Mend the differences.")] = False,
    name: reading.Name = None,
    force: reading.Force = False,
    entity_column: reading.EntityColumn = "entity",
    attribute_column: reading.AttributeColumn = "attribute",
    value_column: reading.ValueColumn = "value",
    shape: reading.Shape = None,
    sheet: reading.Sheet = None,
    input_format: reading.InputFormat = None,
    encoding: reading.Encoding = None,
    contact: Contact = None,
    hold_back: reading.HoldBack = None,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Compare the copy with its source, and check that the graph is consistent."""
    found = open_kb(context).verify(
        source,
        sample=sample,
        repair=repair,
        name=name,
        options=reading.read_options(context),
        force=force,
        contact=contact,
        hold_back=hold_back,
        as_of=as_of,
    )
    print_edits(found.edits, output)
    verb = "repaired" if repair else "differing"
    log.info(
        f"Entities compared: {found.compared:,} of {found.tracked:,}; {verb}: {found.differing:,}."
    )
    if found.interval:
        log.info(
            "Of the whole copy, {:.1%} to {:.1%} differ (95% confidence).".format(*found.interval)
        )
    if found.not_seen:
        log.warning(
            f"Not compared: {found.not_seen:,} that the source lacks, has older, or only names."
        )
    for problem in found.problems:
        log.warning("The graph holds %s.", problem)
    if found.stopped:
        raise StoppedEarly(found.stopped)
    if not found.covered:
        raise KbgraphError(
            "The source speaks for too little of the copy to verify it. "
            "Check that it is the right one, and whole."
        )
    if not found.ok:
        advice = "Mend that with Cypher" if repair else "Run `kbgraph verify --repair`"
        raise KbgraphError(f"The copy is not as it should be. {advice}.")


@app.command(epilog="Example: kbgraph undo 12 --dry-run")
def undo(
    context: typer.Context,
    run: Annotated[
        int | None, typer.Argument(help="A run's number. Default: the last one still in effect.")
    ] = None,
    dry_run: DryRun = False,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Take back a run's edits. Sync will not redo them until the source changes again."""
    print_edits(open_kb(context).undo(run, dry_run=dry_run, as_of=as_of), output)


@app.command(epilog="Example: kbgraph pin Q42 P19 Q350")
def pin(
    context: typer.Context,
    entity: EntityName,
    attribute: Attribute,
    value: Annotated[str, typer.Argument(help="Text, a number, a date or an id.")],
    add: Annotated[bool, typer.Option("--add", help="Keep the source's values beside it.")] = False,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Set a value of your own, which no sync overwrites."""
    print_edits(open_kb(context).pin(entity, attribute, value, add=add, as_of=as_of), output)


@app.command(epilog="Example: kbgraph suppress Q42 P106 Q28389")
def suppress(
    context: typer.Context,
    entity: EntityName,
    attribute: Attribute,
    value: Annotated[str | None, typer.Argument(help="By default, every value.")] = None,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Hide a statement that the source gives."""
    print_edits(open_kb(context).suppress(entity, attribute, value, as_of=as_of), output)


@app.command(epilog="Example: kbgraph unpin Q42 P19")
def unpin(
    context: typer.Context,
    entity: EntityName,
    attribute: Attribute,
    as_of: AsOf = None,
    output: Format = OutputFormat.table,
) -> None:
    """Drop an attribute's pins and suppressions, and follow the source again."""
    print_edits(open_kb(context).unpin(entity, attribute, as_of=as_of), output)


@app.command(epilog="Example: kbgraph prune --older-than 2y")
def prune(
    context: typer.Context,
    older_than: Annotated[str, typer.Option(help="An age, such as 90d, 6mo or 2y.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and forget nothing.")] = False,
    as_of: AsOf = None,
) -> None:
    """Forget old history. It can then be neither shown, undone nor trained on."""
    count = open_kb(context).prune(older_than, dry_run=dry_run, as_of=as_of)
    log.info("Changes %s: %d.", "that would be forgotten" if dry_run else "forgotten", count)
