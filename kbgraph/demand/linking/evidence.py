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
    surname_in_large_graph: float
    lower_case: float
    acronym: float


class PhraseEvidence(NamedTuple):
    """What the query says of one phrase."""

    rarity: float = 0
    frequency: float = 0
    common_noun: float = 0  # frequent, and written in lower case in the graph
    common_phrase: float = 0
    common_keyword: float = 0
    one_word: float = 0
    shortness: float = 0
    number: float = 0
    capitalised: float = 0
    all_capitals: float = 0
    everyday_capitals: float = 0  # TV, not NBA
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
    constant=0.62,
    graph_size=-0.25,
    popularity=0.34,
    links_in=0.26,
    aliases=0.16,
    id_number=-0.36,
    alias=-1.76,
    part_of_label=0.64,
    shortened=-2.5,
    surname=-1.28,
    surname_in_large_graph=-0.45,
    lower_case=-0.7,
    acronym=0.53,
)
PHRASE_WEIGHTS = PhraseEvidence(
    rarity=0.77,
    frequency=-1.24,
    common_noun=-1.68,
    common_phrase=-1.35,
    common_keyword=-2.42,
    one_word=1.54,
    shortness=-1.12,
    number=-2.78,
    capitalised=0.46,
    all_capitals=1.48,
    everyday_capitals=-1.71,
    uncapitalised=-1.95,
    name_beside=-1.81,
    in_sentence=0.77,
    respaced=-1.74,
    plural=-1.92,
    edits=-1.59,
    real_word_edited=-0.2,
    same_sound=1.29,
    unspaced=2.19,
    unspaced_frequency=-0.47,
    unspaced_shortness=-3.14,
    stray_beside=-3.14,
    cuts_word=-0.63,
)
# For each word that a query shares with one namesake's description and links.
CONTEXT_WEIGHT = 2.1

# Where a graph names more than it tracks, most questions are about something that it lacks, and a
# poor match is likelier to be wrong. These count in proportion to the share that is not tracked.
# They were chosen on the even lines, with `python -m benchmarks.subset_linking --even`.
SUBSET_ANY = -1.2
SUBSET_CLASS = -2.0  # a label in lower case, among tracked entities that have capitals
SUBSET_NUMBER = -1.5
SUBSET_NAME_BESIDE = -2.0
