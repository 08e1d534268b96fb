"""The tables of `rankwire-protocol`, from the file that tests/system/axi.rs writes."""

import json
from enum import IntEnum
from pathlib import Path
from types import SimpleNamespace

TABLES = json.loads(Path("protocol.json").read_text())

Register = IntEnum("Register", TABLES["registers"])
Operation = IntEnum("Operation", TABLES["operations"])
Outcome = IntEnum("Outcome", TABLES["outcomes"])


def pack(layout, **values):
    fields = TABLES["layouts"][layout]
    return sum(value << fields[name]["offset"] for name, value in values.items())


def unpack(layout, word):
    fields = TABLES["layouts"][layout].items()
    return SimpleNamespace(
        **{name: word >> at["offset"] & (1 << at["width"]) - 1 for name, at in fields}
    )
