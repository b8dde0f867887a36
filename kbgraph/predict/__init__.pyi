from . import commands as commands
from . import explaining as explaining
from . import files as files
from . import pyg as pyg
from . import registry as registry
from . import scoring as scoring
from . import validation as validation
