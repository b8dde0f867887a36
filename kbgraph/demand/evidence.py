"""What speaks for a phrase naming an entity, and how much.

The weights are log odds. `python -m benchmarks.linker_weights` fits and prints them.
"""

from typing import NamedTuple


class NameEvidence(NamedTuple):
    """What the graph says of one name of one entity."""

    constant: float
    graph_size: float
    # Logarithms, less the graph's average.
    popularity: float
    links_in: float
    aliases: float
    id_number: float
    # How the name was come by, and how it is written.
    alias: float
    part_of_label: float
    shortened: float
    surname: float
    lower_case: float
    acronym: float


class PhraseEvidence(NamedTuple):
    """What the query says of one phrase."""

    rarity: float = 0
    frequency: float = 0
    common_noun: float = 0  # frequent, and written in lower case in the graph
    common_phrase: float = 0
    one_word: float = 0
    shortness: float = 0
    number: float = 0
    capitalised: float = 0
    uncapitalised: float = 0  # in a query that capitalises other words
    name_beside: float = 0  # suggests a longer name, which the graph lacks
    in_sentence: float = 0  # a question names something more often than keywords do
    respaced: float = 0
    plural: float = 0
    edits: float = 0
    real_word_edited: float = 0
    same_sound: float = 0
    # Chinese and Japanese have these instead.
    unspaced: float = 0
    unspaced_frequency: float = 0
    unspaced_shortness: float = 0
    stray_beside: float = 0  # suggests a longer foreign name, spelt by sound
    cuts_word: float = 0


NAME_WEIGHTS = NameEvidence(
    constant=2.11,
    graph_size=-0.38,
    popularity=0.38,
    links_in=0.15,
    aliases=0.18,
    id_number=-0.35,
    alias=-1.72,
    part_of_label=0.59,
    shortened=-2.07,
    surname=-2.26,
    lower_case=-0.6,
    acronym=0.91,
)
PHRASE_WEIGHTS = PhraseEvidence(
    rarity=0.73,
    frequency=-1.21,
    common_noun=-1.53,
    common_phrase=-1.4,
    one_word=1.36,
    shortness=-1.83,
    number=-3.21,
    capitalised=0.63,
    uncapitalised=-1.8,
    name_beside=-1.77,
    in_sentence=0.93,
    respaced=-1.55,
    plural=-1.95,
    edits=-1.5,
    real_word_edited=-0.41,
    same_sound=1.11,
    unspaced=2.16,
    unspaced_frequency=-0.48,
    unspaced_shortness=-3.18,
    stray_beside=-3.13,
    cuts_word=-0.61,
)
# For each word that a query shares with one namesake's description and links.
CONTEXT_WEIGHT = 2.2
