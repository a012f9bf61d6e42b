"""An exact version, as Semantic Versioning 2.0.0 spells one."""

_NUMBER = r"(?:0|[1-9][0-9]*+)"
_PRERELEASE_PART = rf"(?:{_NUMBER}(?![0-9A-Za-z-])|[0-9]*+[A-Za-z-][0-9A-Za-z-]*+)"
SEMVER = (
    rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-{_PRERELEASE_PART}(?>\.{_PRERELEASE_PART})*+)?"
    r"(?:\+[0-9A-Za-z-]++(?>\.[0-9A-Za-z-]++)*+)?"
)
