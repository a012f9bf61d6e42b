"""One entry of a dependency list, read as its package manager would read it."""

import re
from enum import StrEnum
from typing import Any, NamedTuple

from mcp_gate.formats.semver import SEMVER

_LONGEST_ENTRY = 400
_ARCHIVES = (
    *(".whl", ".zip", ".egg", ".txt", ".deb", ".rpm"),
    *(".tar", ".tgz", ".tbz", ".txz", ".tlz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.lz", ".tar.lzma"),
)
_NPM_RANGE_PART = r"(?:[~^<>=]*+ *+v?[0-9xX*][\w.*+-]*+|\|\||-(?= ))"


class Manager(StrEnum):
    NPM = "npm"
    PIP = "pip"
    GO = "go"
    APT = "apt"


class Requirement(NamedTuple):
    """`name` is in the form in which the manager compares names. `argument` is safe to hand to the installer."""

    name: str
    pinned: bool
    argument: str


class Invalid(NamedTuple):
    """`reason` is a clause that says what is wrong."""

    reason: str


class Convention(NamedTuple):
    noun: str
    # With the places for a name and a version.
    pin: str
    sample_name: str
    sample_version: str

    @property
    def example(self) -> str:
        return f'dependencies: ["{self.pin.format(self.sample_name, self.sample_version)}"]'


CONVENTIONS = {
    Manager.NPM: Convention("an npm package name in lower case", "{}@{}", "lodash", "4.17.21"),
    Manager.PIP: Convention("a Python package name", "{}=={}", "requests", "2.32.3"),
    Manager.GO: Convention("a Go module path", "{}@v{}", "github.com/google/uuid", "1.6.0"),
    Manager.APT: Convention("a system package name in lower case", "{}={}", "jq", "1.7.1-3build1"),
}


def expectation(manager: Manager) -> str:
    """What a valid entry looks like, with an example."""
    convention = CONVENTIONS[manager]
    return f"Expected {convention.noun}, with an exact version. Example: `{convention.example}`"


def python_name(name: str) -> str:
    """PEP 503's normal form."""
    return re.sub(r"[-_.]+", "-", name).lower()


def read_requirement(manager: Manager, entry: Any) -> Requirement | Invalid:
    if not isinstance(entry, str):
        return Invalid("it is empty" if entry is None else "it is not a string")
    text = entry.strip()
    if reason := _not_a_package(manager, text):
        return Invalid(reason)
    if requirement := _READERS[manager](text):
        return requirement
    if manager == Manager.NPM and re.fullmatch(r"[\w.-]++/[\w./#-]++", text):
        return Invalid("the installer would take it for a repository or a path")
    return Invalid("it holds a space" if " " in text else "it is not a package name with a version")


def _not_a_package(manager: Manager, text: str) -> str | None:
    if not text:
        return "it is empty"
    if len(text) > _LONGEST_ENTRY:
        return f"it is longer than {_LONGEST_ENTRY} characters"
    if not (text.isascii() and text.isprintable()):
        return "it holds a character that no package name has"
    if re.search(r"(?:^| )--?[A-Za-z]", text) or text.startswith("-"):
        return "the installer would take it for an option"
    if "://" in text or re.search(r"(?:^|@ ?)(?:git\+|(?:file|link|github|gitlab|bitbucket|gist):)|^git@.*:", text):
        return "the installer would take it for a URL"
    is_archive = manager != Manager.GO and text.lower().partition(";")[0].partition("[")[0].strip().endswith(_ARCHIVES)
    if is_archive or re.search(r"^(?:[./~]|[A-Za-z]:[/\\])|@ ?(?:[./]|~/)|\\", text):
        return "the installer would take it for a path"
    return None


def _npm(text: str) -> Requirement | None:
    parts = re.fullmatch(r"((?:@[a-z0-9][a-z0-9._-]*+/[a-z0-9_]|[a-z0-9])[a-z0-9._-]*+)(?:@(.*))?", text)
    if not parts:
        return None
    name, version = parts[1], parts[2] or ""
    if re.fullmatch(f"=?v?{SEMVER}", version):
        return Requirement(name, True, text)
    is_tag_or_range = re.fullmatch(rf"[\w.-]*+|(?>{_NPM_RANGE_PART} *+)++", version)
    return Requirement(name, False, text) if is_tag_or_range else None


def _pip(text: str) -> Requirement | None:
    from packaging import requirements

    try:
        parsed = requirements.Requirement(text)
    except (requirements.InvalidRequirement, RecursionError):
        # A good name with what only looks like a version, such as `requests==latest`.
        loose = re.fullmatch(r"([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?) *+(?:[=~!<>]=|[<>]) *+[\w.*+!^~-]*+", text)
        return loose and Requirement(python_name(loose[1]), False, loose[1])
    if parsed.url:
        return None
    pinned = any(
        part.operator in ("==", "===") and re.fullmatch(r"v?\d[^*]*", part.version) for part in parsed.specifier
    )
    return Requirement(python_name(parsed.name), pinned, text)


def _go(text: str) -> Requirement | None:
    element = r"[A-Za-z0-9_][\w.~-]*+(?<!\.)"
    parts = re.fullmatch(rf"([A-Za-z0-9][A-Za-z0-9-]*+\.{element}(?>/{element})*+)(?:@([<>=^~]*+[\w./*+-]*+))?", text)
    if not parts or ".." in text:
        return None
    pinned = bool(re.fullmatch(f"v{SEMVER}", parts[2] or ""))
    return Requirement(parts[1], pinned, text if re.fullmatch(r"[<>]?=?[\w./+-]+", parts[2] or "") else parts[1])


def _apt(text: str) -> Requirement | None:
    # To apt, a last `-` means "remove".
    parts = re.fullmatch(r"(([a-z0-9][a-z0-9+.-]*+)(?<!-)(?::[\w.+~-]++)?)([<>=]{1,2}[\w.+:~*?-]*+|/[a-z-]++)?", text)
    if not parts or text.endswith("-"):
        return None
    pinned = bool(re.fullmatch(r"=[0-9][\w.+:~-]*", parts[3] or ""))
    return Requirement(parts[2], pinned, text if pinned else parts[2])


_READERS = {Manager.NPM: _npm, Manager.PIP: _pip, Manager.GO: _go, Manager.APT: _apt}
