"""How GitHub's runner finds workflow commands in a step's output."""

import re
from typing import NamedTuple


class Command(NamedTuple):
    name: str
    properties: dict
    message: str


def _unescaped(text, codes):
    for code in (*codes, "0D", "0A", "25"):
        text = text.replace(f"%{code}", chr(int(code, 16)))
    return text


def commands_in(output):
    commands = []
    for line in re.split("\r\n|\r|\n", output):
        if line.lstrip().startswith("::"):
            head, _, message = line.lstrip()[2:].partition("::")
            name, _, listed = head.partition(" ")
            pairs = (pair.partition("=") for pair in listed.split(",") if pair)
            properties = {key: _unescaped(value, ("3A", "2C")) for key, _, value in pairs}
            commands.append(Command(name, properties, _unescaped(message, ())))
        if re.search(r"##(vso)?\[", line):
            commands.append(Command("legacy", {}, line))
    return commands
