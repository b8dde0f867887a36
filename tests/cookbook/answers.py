"""The answer to each of the cookbook's questions, worked out from the JSON."""

import math
from collections import Counter
from datetime import date

from rapidfuzz.distance import OSA

from tests.cookbook.wikidata import day, metres, number, qualifier_day, qualifiers, value, year

_EARTH_RADIUS = 6_378_140  # metres, as Neo4j has it


def answers(wiki):
    """Rows, by the question's heading."""
    return _finding(wiki) | _links(wiki) | _qualifiers(wiki) | _values(wiki)


def _finding(wiki):
    humans = {key for key, kind in wiki.having("P31") if kind == "Q5"}
    return {
        "By label": [(key,) for key in wiki.labelled("Douglas Adams")],
        "By a name in any language": [
            (key, wiki.label(key)) for key in wiki.records if "Belgien" in wiki.all_names(key)
        ],
        "By a misspelt name": [
            (wiki.label(key),)
            for key in humans
            if any(
                OSA.distance(w, "einstin") <= 1
                for w in " ".join(wiki.all_names(key)).lower().split()
            )
        ],
        "By IMDb id": [(wiki.label(k),) for k, code in wiki.having("P345") if code == "nm0010930"],
        "An entity's IMDb id": [(code,) for code in wiki.best("Q42", "P345")],
    }


def _links(wiki):
    label, best = wiki.label, wiki.best
    humans = {key for key, kind in wiki.having("P31") if kind == "Q5"}
    jobs = Counter(job for key in humans for job in set(best(key, "P106")))
    capitals = {
        (label(land), label(city)) for land in best("Q183", "P47") for city in best(land, "P36")
    }
    [museum] = wiki.labelled("Stedelijk Museum Amsterdam")
    return {
        "The capital of a country": [(label(city),) for city in best("Q183", "P36")],
        "The capitals of its neighbours": capitals,
        "People born in a country before 1700": {
            (label(key), label(place))
            for key in humans
            for place in best(key, "P19")
            if "Q38" in best(place, "P17") and any(year(born) < 1700 for born in best(key, "P569"))
        },
        "Through an entity that was merged": capitals,
        "Everything in a class or its subclasses": {
            (label(key),) for key in wiki.records if _is_a(wiki, key, "Q2385804")
        },
        "The regions that a place lies in": {(label(key),) for key in _above(wiki, museum, "P131")},
        "Members of two organisations": {
            (label(key),) for key in wiki.records if {"Q458", "Q7184"} <= set(best(key, "P463"))
        },
        "The commonest occupations": [
            (label(job), jobs[job]) for job in sorted(jobs, key=lambda job: (-jobs[job], job))[:5]
        ],
        "Answers in another language": {(label(k, "de") or label(k),) for k in best("Q31", "P47")},
    }


def _qualifiers(wiki):
    label, then = wiki.label, date(2005, 6, 1)
    terms = [
        (key, value(claim["mainsnak"]), start, qualifier_day(claim, "P582") or date.max)
        for key in wiki.records
        for claim in wiki.claims(key, "P35")
        if (start := qualifier_day(claim, "P580"))
    ]
    held = [
        (label(head), f"{start} to {end}")
        for key, head, start, end in terms
        if key == "Q142" and start <= then <= end
    ]
    return {
        "Who held an office on a date": held,
        "Everyone who took that office in a decade": [
            (label(key), head, start) for key, head, start, _ in terms if 1990 <= start.year < 2000
        ],
        "Where someone studied, and for which degree": [
            (label(value(claim["mainsnak"])), label(degree), qualifier_day(claim, "P582").year)
            for claim in wiki.claims("Q42", "P69")
            for degree in qualifiers(claim, "P512")
        ],
        "A population over the years": [
            (year(time), number(value(claim["mainsnak"])))
            for claim in wiki.claims("Q1183", "P1082")
            for time in qualifiers(claim, "P585")
            if year(time) >= 2010
        ],
    }


def _values(wiki):
    label, births = wiki.label, wiki.having("P569")
    return {
        "The latest population": [(number(each),) for each in wiki.best("Q1183", "P1082")],
        "The tallest, in whatever unit": [
            (label(key), float(metres(height)))
            for key, height in wiki.having("P2048")
            if metres(height) > 1.85
        ],
        "Cities of over five million people": {
            (label(key),)
            for key, people in wiki.having("P1082")
            if number(people) > 5_000_000 and _is_a(wiki, key, "Q515")
        },
        "Born between two dates": {
            (key, label(key))
            for key, born in births
            if day(born) and day(born).year == 1952 and born["precision"] >= 9
        },
        "Born before the year 1": {(label(key),) for key, born in births if year(born) < 1},
        "Near a point": {
            (label(key),)
            for key, place in wiki.having("P625")
            if _distance(place, 48.857, 2.352) < 10_000
        },
    }


def _is_a(wiki, key, wanted):
    return any(wanted in {kind} | _above(wiki, kind, "P279") for kind in wiki.best(key, "P31"))


def _above(wiki, key, prop):
    found, waiting = set(), [key]
    while waiting:
        new = set(wiki.best(waiting.pop(), prop)) - found
        found |= new
        waiting += new
    return found


def _distance(place, latitude, longitude):
    north, other, east = map(
        math.radians, (latitude, place["latitude"], longitude - place["longitude"])
    )
    cosine = math.sin(north) * math.sin(other) + math.cos(north) * math.cos(other) * math.cos(east)
    return _EARTH_RADIUS * math.acos(min(cosine, 1))
