"""How much a finding matters."""

from enum import IntEnum


class Severity(IntEnum):
    INFO = 1
    LOW = 2
    MEDIUM = 3
    HIGH = 4
    CRITICAL = 5

    @property
    def label(self) -> str:
        return self.name.lower()


SEVERITIES = {severity.label: severity for severity in Severity}

NEVER = "never"
THRESHOLDS = (*SEVERITIES, NEVER)
DEFAULT_THRESHOLD = Severity.HIGH.label


def strictness(threshold: str) -> int:
    """Order the values of `fail-on`: `never` is 0, and `info`, which lets nothing through, is highest."""
    return len(THRESHOLDS) - 1 - THRESHOLDS.index(threshold)
