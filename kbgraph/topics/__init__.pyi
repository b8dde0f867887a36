from . import commands as commands
from . import embedding as embedding
from . import texts as texts
from . import vectors as vectors
