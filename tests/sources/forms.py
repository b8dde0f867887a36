"""Write the same entities in each form of table.

Entities are given as {id: {attribute: [value, ...]}}.
"""

import csv
import json
import zipfile
from itertools import zip_longest

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from kbgraph.graph import is_id

ENTITY = "http://www.wikidata.org/entity/"


def long_rows(entities):
    for key, facts in entities.items():
        yield from ([key, name, value] for name, values in facts.items() for value in values)


def wide_rows(entities):
    """The header, and as many rows for each entity as its longest attribute needs."""
    columns = list(dict.fromkeys(name for facts in entities.values() for name in facts))
    yield ["id", *columns]
    for key, facts in entities.items():
        lists = (facts.get(name, ()) for name in columns)
        yield from ([key, *cells] for cells in zip_longest(*lists, fillvalue=""))


def query_rows(entities):
    rows = wide_rows(entities)
    header = [{"id": "item", "label": "itemLabel"}.get(name, name) for name in next(rows)]
    yield header
    for row in rows:
        cells = zip(header, row, strict=True)
        yield [ENTITY + c if is_id(c) and name != "itemLabel" else c for name, c in cells]


def _delimited(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)


def _lines(path, lines):
    with path.open("w", newline="", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def _records(entities):
    for key, facts in entities.items():
        yield {"id": key} | {name: v[0] if len(v) == 1 else v for name, v in facts.items()}


def _xlsx(path, entities):
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in wide_rows(entities):
        cells = [WriteOnlyCell(sheet, text) if text else None for text in row]
        for cell in filter(None, cells):
            cell.data_type = "s"  # not a formula, whatever it starts with
        sheet.append(cells)
    book.save(path)


def _zip(path, entities):
    _delimited(inner := path.with_suffix(".inner"), wide_rows(entities))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(inner, "export/table.csv")


def _quoted(text, quote='"'):
    for sign, escaped in zip("\\\t\n\r" + quote, "\\tnr" + quote, strict=True):
        text = text.replace(sign, f"\\{escaped}")
    return f"{quote}{text}{quote}"


def _query_tsv(path, entities):
    def term(cell):
        return cell and (f"<{cell}>" if cell.startswith(ENTITY) else _quoted(cell))

    header, *rows = query_rows(entities)
    _lines(path, ["?" + "\t?".join(header), *("\t".join(map(term, row)) for row in rows)])


def _query_json(path, entities):
    def binding(cell):
        return {"type": "uri" if cell.startswith(ENTITY) else "literal", "value": cell}

    header, *rows = query_rows(entities)
    found = [{n: binding(c) for n, c in zip(header, row, strict=True) if c} for row in rows]
    _lines(path, [json.dumps({"head": {"vars": header}, "results": {"bindings": found}})])


def _kgtk(path, entities):
    def edge(key, name, value):
        is_link = is_id(value) and name != "label"
        return f"{key}\t{name}\t" + (value if is_link else _quoted(value).replace("|", "\\|"))

    _lines(path, ["node1\tlabel\tnode2", *(edge(*row) for row in long_rows(entities))])


TRIPLE = ["entity", "attribute", "value"]
FORMS = {
    "long.csv": lambda path, entities: _delimited(path, [TRIPLE, *long_rows(entities)]),
    "wide.csv": lambda path, entities: _delimited(path, wide_rows(entities)),
    "wide.tsv": lambda path, entities: _delimited(path, wide_rows(entities), delimiter="\t"),
    "wide.xlsx": _xlsx,
    "wide.zip": _zip,
    "records.json": lambda path, e: _lines(path, [json.dumps([*_records(e)], indent=1)]),
    "records.jsonl": lambda path, entities: _lines(path, map(json.dumps, _records(entities))),
    "query.csv": lambda path, entities: _delimited(path, query_rows(entities)),
    "query.tsv": _query_tsv,
    "query.json": _query_json,
    "kgtk.tsv": _kgtk,
    "triples.txt": lambda path, entities: _lines(path, map("\t".join, long_rows(entities))),
}


def write_form(folder, form, entities):
    FORMS[form](folder / form, entities)
    return folder / form
