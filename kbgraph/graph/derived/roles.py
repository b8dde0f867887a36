"""The few properties whose meaning the derived graph depends on, told by their ids and labels."""

from kbgraph.graph.derived.names import END, START, WHEN, name_of
from kbgraph.graph.derived.vocabulary import INSTANCE_OF, METHOD, RDF_TYPE, Property, Vocabulary
from kbgraph.graph.ids import bare_id, split_id

# By role, Wikidata's ids, and what it and others call them.
_ROLES = {
    INSTANCE_OF: (
        "P31",
        "instance of, is a, ist ein(e), instanz von, nature de l'élément, instancia de, "
        "istanza di, instância de, is een, instans av, jest to, это частный случай понятия",
    ),
    START: (
        "P580",
        "start time, start date, startzeitpunkt, date de début, fecha de inicio, data di inizio, "
        "data de início, begindatum, startdatum, дата начала",
    ),
    END: (
        "P582",
        "end time, end date, endzeitpunkt, date de fin, fecha de fin, data di fine, "
        "data de fim, einddatum, slutdatum, дата окончания",
    ),
    WHEN: ("P585", "point in time, as of, zeitpunkt, tijdstip, tidpunkt, момент времени"),
    # These say how a figure came to be known, and not what it is a figure of.
    METHOD: (
        "P459 P1480 P7452 P5102 P887 P805 P248 P143 P123 P92 P356 P4241",
        "determination method, determination method or standard, sourcing circumstances, "
        "reason for preferred rank, nature of statement, based on heuristic, "
        "statement is subject of, stated in, imported from, imported from wikimedia project, "
        "publisher, main regulatory text, doi, refine date",
    ),
}
_BY_ID = {key: role for role, (ids, _) in _ROLES.items() for key in ids.split()}
_BY_NAME = {name: role for role, (_, names) in _ROLES.items() for name in names.split(", ")}
_DATATYPES = {
    INSTANCE_OF: (None, "wikibase-item", "string"),
    **dict.fromkeys((START, END, WHEN), (None, "time")),
}


def role_of(prop: Property, vocabulary: Vocabulary) -> str | None:
    if given := vocabulary.applied.wanted_roles.get(prop.id):
        return None if given == "none" else given
    if prop.id in (RDF_TYPE, "rdf:type", "@type"):
        return INSTANCE_OF
    name = name_of(prop.id, prop.label).lower().replace("_", " ").replace("’", "'").strip()
    role = _BY_NAME.get(name)
    if not role and split_id(prop.id) and vocabulary.is_wikidatas(prop.id):
        # A dump does not say whose it is. Only in English do we know every name that would fit.
        is_english = set(vocabulary.applied.languages) <= {"en"} and name.isascii()
        if not (is_english and prop.label not in (None, prop.id)):
            role = _BY_ID.get(bare_id(prop.id))
    return role if role and prop.datatype in _DATATYPES.get(role, [prop.datatype]) else None
