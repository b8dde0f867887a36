"""kbgraph.toml: one struct for each section."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from kbgraph.errors import InputError
from kbgraph.settings.ask import AskSettings
from kbgraph.settings.demand import DemandSettings
from kbgraph.settings.graph import GraphSettings
from kbgraph.settings.predict import PredictSettings
from kbgraph.settings.reason import ReasonSettings
from kbgraph.settings.run import RunSettings
from kbgraph.settings.schedule import ScheduleSettings
from kbgraph.settings.server import ServerSettings
from kbgraph.settings.source import SourceSettings
from kbgraph.settings.sources import NamedSourceSettings
from kbgraph.settings.sync import SyncSettings
from kbgraph.settings.topics import TopicSettings

FILE_NAME = "kbgraph.toml"

_MAX_LENGTH = 1_000_000
# The parser's time and memory grow with the square of the number of parts in a dotted key.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}""")
_TOO_DEEP = "it is nested over 100 deep"


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of kbgraph.toml."""

    sync: SyncSettings = SyncSettings()
    run: RunSettings = RunSettings()
    source: SourceSettings = SourceSettings()
    graph: GraphSettings = GraphSettings()
    demand: DemandSettings = DemandSettings()
    ask: AskSettings = AskSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    topics: TopicSettings = TopicSettings()
    predict: PredictSettings = PredictSettings()
    server: ServerSettings = ServerSettings()
    sources: dict[str, NamedSourceSettings] = {}
    reason: ReasonSettings = ReasonSettings()


def read_settings(home: Path) -> Settings:
    file = home / FILE_NAME
    try:
        return msgspec.convert(_read_toml(file), Settings)
    except FileNotFoundError:
        return Settings()
    except (ValueError, msgspec.ValidationError) as error:
        cause = (
            str(error).replace("`$.", "`").replace("Object contains unknown field", "no setting")
        )
        raise InputError(f"{file}: {cause}. `kbgraph init --print` lists the settings.") from error


def _read_toml(file: Path) -> dict[str, Any]:
    with file.open(encoding="utf-8-sig") as stream:
        text = stream.read(_MAX_LENGTH + 1)
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"it is over {_MAX_LENGTH:,} characters")
    if _DEEP_KEY.search(text):
        raise ValueError(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
