"""Wikibase JSON, read with none of kbgraph's code, so that its answers can be checked."""

from datetime import date, timedelta

_METRES = {"Q11573": 1, "Q174728": 100}  # how many make a metre
_SCOPES = ("P518", "P1011", "P1013", "P6001")  # of populations: a part, less a part, by a criterion


class Wikidata:
    def __init__(self, records, names, languages):
        self.records, self.names, self.languages = records, names, languages

    def label(self, key, *languages):
        labels = self.records.get(key, {}).get("labels") or {}
        codes = languages or self.languages
        found = next((labels[code]["value"] for code in codes if code in labels), None)
        return found if languages else found or self.names.get(key)

    def all_names(self, key):
        record = self.records[key]
        aliases = [a["value"] for c in self.languages for a in (record["aliases"] or {}).get(c, ())]
        return sorted({*aliases, *(self.label(key, code) for code in self.languages)} - {None})

    def labelled(self, label):
        return [key for key in self.records if self.label(key) == label]

    def properties(self, key):
        return self.records.get(key, {}).get("claims") or {}

    def claims(self, key, prop):
        """Those that have a value and are not deprecated."""
        claims = self.properties(key).get(prop, ())
        return [c for c in claims if c["rank"] != "deprecated" and "datavalue" in c["mainsnak"]]

    def best_claims(self, key, prop):
        ranks = {claim["rank"] for claim in self.properties(key).get(prop, ())}
        rank = "preferred" if "preferred" in ranks else "normal"
        claims = [claim for claim in self.claims(key, prop) if claim["rank"] == rank]
        if not (claims and claims[0]["mainsnak"]["datavalue"]["type"] == "quantity"):
            return claims
        return [c for c in claims if not any(_is_later(other, c) for other in claims)]

    def best(self, key, prop):
        return [value(claim["mainsnak"]) for claim in self.best_claims(key, prop)]

    def having(self, prop):
        return [(key, each) for key in self.records for each in self.best(key, prop)]


def _is_later(figure, other):
    """Whether it measures the same thing as the other, at a later time."""

    def time(claim):
        return max((each["time"] for each in qualifiers(claim, "P585")), default="")

    def thing(claim):
        return value(claim["mainsnak"])["unit"], [qualifiers(claim, prop) for prop in _SCOPES]

    return time(figure) > time(other) > "" and thing(figure) == thing(other)


def value(snak):
    """An entity's id, or else the value as it stands."""
    content = snak["datavalue"]["value"]
    if snak["datavalue"]["type"] != "wikibase-entityid":
        return content
    return content.get("id") or f"{'QP'[content['entity-type'] != 'item']}{content['numeric-id']}"


def qualifiers(claim, prop):
    return [value(s) for s in (claim.get("qualifiers") or {}).get(prop, ()) if "datavalue" in s]


def qualifier_day(claim, prop):
    return next(map(day, qualifiers(claim, prop)), None)


def year(time):
    return int(time["time"].rsplit("-", 2)[0])


def day(time):
    """Its first day, by the Gregorian calendar."""
    number, (month, within) = year(time), map(int, time["time"][-15:-10].split("-"))
    if not 1 <= number <= 9999:
        return None
    precision = time["precision"]
    first = date(number, month if precision >= 10 and month else 1, 1)
    if precision < 11 or not within:
        return first
    march_year = number - (month < 3)
    lag = march_year // 100 - march_year // 400 - 2
    return first + timedelta(within - 1 + lag * time["calendarmodel"].endswith("Q1985786"))


def number(quantity):
    return float(quantity["amount"]) if "." in quantity["amount"] else int(quantity["amount"])


def metres(quantity):
    return round(number(quantity) / _METRES[quantity["unit"].rpartition("/")[2]], 10)
