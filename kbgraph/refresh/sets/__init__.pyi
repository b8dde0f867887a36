from . import defining as defining
from . import keeping as keeping
from . import listing as listing
from . import untracking as untracking
