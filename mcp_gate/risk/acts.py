"""What a tool says that it does, before and after it is weighed."""

from typing import NamedTuple

from mcp_gate.model.documents import DocPath
from mcp_gate.risk.profile import Confidence, Sign, Source
from mcp_gate.risk.vocabulary import DESTROYING, Kind, Verb

FAINT, WEAK, FIRM = Confidence.UNCERTAIN, Confidence.WEAK, Confidence.FIRM


class Write(NamedTuple):
    """A sign of a write: how sure we are that it happens, and that it `loses` data."""

    kind: Kind
    sign: Sign
    confidence: Confidence
    loses: Confidence = FAINT


class Act(NamedTuple):
    """A verb in use. `kind` is what it means with these `objects`, and `words` is how it was written."""

    verb: Verb
    kind: Kind
    objects: list[str]
    source: Source
    words: str
    path: DocPath = ()

    @property
    def sign(self) -> Sign:
        return Sign(self.source, self.words, self.path)

    def weighed(self, confidence: Confidence, loses: Confidence = FIRM) -> Write:
        if self.kind is Kind.DISPLAY:
            # Reasonable people differ on whether an overlay or a running trace is a change.
            confidence = min(confidence, WEAK)
        return Write(self.kind, self.sign, confidence, min(confidence, loses) if self.kind in DESTROYING else FAINT)
