from . import wiki as wiki
