"""Text as a YAML scalar. The files are written by hand, since a YAML library cannot write their comments."""

import json
import re

_READ_AS_SOMETHING_ELSE = r"(?i)true|false|null|yes|no|on|off|y|n|\.inf|\.nan|\.\d.*|\.\.\..*|-+|-[\d.].*|-+ .*"


def scalar(text: str) -> str:
    """Plain where every YAML reader would take it for this very text, in a flow list too."""
    is_plain = re.fullmatch(r"[A-Za-z_./-](?:[A-Za-z0-9_./@ -]*[A-Za-z0-9_./-])?", text)
    return (
        text if is_plain and not re.fullmatch(_READ_AS_SOMETHING_ELSE, text) else json.dumps(text, ensure_ascii=False)
    )
