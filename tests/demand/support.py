from tests.helpers import cypher

NOW = "2026-03-01"
NAMES = [
    ("Q76", "label", "Barack Obama"),
    ("Q76", "alias", "Obama"),
    ("Q183", "label", "Germany"),
    ("Q183", "label@de", "Deutschland"),
    ("Q183", "alias@zh", "德国"),
    ("Q1490", "label", "Tokyo"),
]


def demand(kb):
    return dict(cypher(kb, "MATCH (e:Tracked) WHERE e.demand > 0 RETURN e.id, e.demand"))
