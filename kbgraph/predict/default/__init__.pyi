from . import fitting as fitting
