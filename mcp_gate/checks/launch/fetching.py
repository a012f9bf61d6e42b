"""Whether a launch that we cannot read through may fetch code. Hiding a launcher must not lower a finding."""

import re
from collections.abc import Iterable, Sequence

from mcp_gate.checks.launch.words import Word

_LAUNCHER_NAMES = "npx|npx-cli|pnpx|bunx|uvx|dnx|pipx|uvenv|jbang|pkgx"
_DOWNLOADERS = (
    "curl|wget|iwr|irm|iex|invoke-webrequest|invoke-restmethod|invoke-expression|downloadstring|certutil|bitsadmin"
    "|urlopen|urllib|smithery|docker-compose|podman-compose|eval|base64|-enc|-encodedcommand"
)
# These fetch only when one of their words follows.
_FETCHING_WORDS = {
    "npm": "exec x install i add create init",
    "pnpm": "dlx add install i create",
    "yarn": "dlx add create",
    "bun": "x add install create",
    "uv": "tool --with -w --with-requirements --with-editable add install",
    "pip": "install",
    "pip3": "install",
    "docker": "run pull compose mcp build create",
    "podman": "run pull compose build create",
    "nerdctl": "run pull compose",
    "deno": "npm jsr http https x install",
    "go": "install get @",
    "git": "clone fetch pull",
    "cargo": "install",
    "gem": "install exec",
    "dotnet": "tool",
    "nix": "run shell",
    "mise": "x exec",
    "thv": "run",
    "kubectl": "run",
}
_SHELL_PIPE = r"\|\s*+(?:ba|z|da)?sh\b"
_INLINE_DOWNLOAD = r"\b(?:fetch|import|get)\(\s*+https?:"


def may_fetch(texts: Iterable[str]) -> bool:
    # A shell drops quotes and escapes, so `n"p"x` is npx; and a backslash may also part a path.
    line = re.sub(r"""["'`^]""", "", " ".join(texts).lower())
    if re.search(f"{_SHELL_PIPE}|{_INLINE_DOWNLOAD}", line):
        return True
    return any(map(_names_a_fetch, {line.replace("\\", "/"), line.replace("\\", "")}))


def _names_a_fetch(line: str) -> bool:
    expected: set[str] = set()
    # A folder named `npx` or `docker` is not the program.
    for found in re.finditer(r"@|(?<![\w.-])([\w.-]++)(?!/)", line):
        word = re.sub(r"\.(?:exe|cmd|bat|ps1|js)\Z", "", found[0])
        if word in expected or re.fullmatch(f"{_LAUNCHER_NAMES}|{_DOWNLOADERS}", word):
            return True
        expected.update(_FETCHING_WORDS.get(word, "").split())
    return False


def second_launch(arguments: Sequence[Word]) -> Word | None:
    """The word where a program's own arguments start another launcher, as in `with-env npx notes`."""
    launcher = r"(?:npx|pnpx|bunx|uvx|dnx|pipx run|npm exec|pnpm dlx|yarn dlx|bun x|uv tool run|(?:docker|podman) run)"
    for index, word in enumerate(arguments):
        following = [later.text[:200] for later in arguments[index + 1 : index + 4]]
        line = " ".join([word.text, *following])
        found = re.search(rf"(?i)(?<![^\s/\\=;&|\"']){launcher}(?:\.cmd|\.exe)? ++\S", line)
        if found and found.start() < len(word.text):
            return word
        if word.text in ("-c", "-lc") and may_fetch(later.text for later in arguments[index + 1 : index + 2]):
            return arguments[index + 1]
    return None
