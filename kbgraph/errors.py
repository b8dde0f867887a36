"""The errors that kbgraph raises on purpose. Each message is one line that says what to do."""


class KbgraphError(Exception):
    """Something failed."""

    exit_code = 1


class InputError(KbgraphError):
    """A file, option or setting cannot be used as given."""

    exit_code = 2


class LayoutError(InputError):
    """A table does not have the columns, or the encoding, that it was read with."""


class TooFewLabels(InputError):
    """The history is too short, or too uneventful, to train on yet."""


class NoPyTorch(InputError):
    """The work needs what the small install leaves out."""


class StoppedEarly(KbgraphError):
    """A deadline or a request cap was reached. The work done so far is kept."""

    exit_code = 3


class GuardError(KbgraphError):
    """A load or sync would lose too much, and wrote nothing."""


class LeaseError(KbgraphError):
    """Another run is writing to the graph."""
