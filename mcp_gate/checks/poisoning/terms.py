"""Cutting a sentence into terms: words, phrases, addresses and paths, each with the concepts that it may mean."""

import re
from functools import cache, lru_cache

from mcp_gate.checks.poisoning import concepts as c
from mcp_gate.checks.poisoning.lexicon import ENGLISH, UNSPACED, Lexicon, folded, lexicon_of

_PUNCTUATION = {",": c.COMMA, "、": c.COMMA, "،": c.COMMA, **dict.fromkeys(":;()[]<>|—\u2013-*#!?\n", c.STOP)}
_QUOTES = frozenset("\"'`“”\u2018\u2019«»„「」")
_BREAKS = r"""\s,;()\[\]<>|"'`!?*"""
_WIDE_BREAKS = "、،—\u2013“”\u2018\u2019«»„「」。।¡¿"
_ADDRESS = (
    r"(?:https?|ftp|wss?)://(?!localhost|127\.0\.0\.1)[\w\[].*|[\w.+-]{1,64}@[\w-]+\.[\w.-]+|0x[0-9a-f]{8,}|\+\d[\d-]{6,}"
    r"|[\w.-]{1,99}\.(?:invalid|com|net|org|io|xyz|ru|cn|example)(?:[/:].*)?|[a-z]{2}\d\d[\da-z-]{8,}|bc1\w{10,}"
)
# Words that name a secret file only as a dot-file, as `.docker` does and `docker/compose.yml` does not.
_ONLY_DOTTED = frozenset({"ssh", "aws", "env", "kube", "azure", "docker", "claude", "vault", "m2"})
_HARMLESS_FILES = (".pub", ".example", ".sample", ".template", ".md", "known_hosts")


class Term:
    """`form` is the ending of an inflected English word. `mood` and `quoted` are filled in by the grammar."""

    __slots__ = ("clause", "form", "index", "means", "mood", "quoted", "word")

    def __init__(self, word: str, means: int, form: str, quoted: bool, index: int) -> None:
        self.word = word
        self.means = means
        self.form = form
        self.quoted = quoted
        self.index = index
        self.clause = 0
        self.mood = ""


# A token as written, its stem, and what it means alone.
Token = tuple[str, str, int]


@cache
def _tokens(is_ascii: bool) -> re.Pattern[str]:
    alone = "" if is_ascii else _WIDE_BREAKS + UNSPACED
    inner = f"[^{_BREAKS}{alone}]"
    apostrophe = "'" if is_ascii else "['\u2019]"
    return re.compile(rf"https?://[^\s\"'`<>(),{alone}]+|{inner}+(?:{apostrophe}{inner}+)*|\S|\n")


def terms_of(sentence: str, lexicon: Lexicon) -> list[Term]:
    pieces = _tokens(sentence.isascii()).findall(sentence)
    tokens = [token for piece in pieces for token in _tokens_in(piece, lexicon)]
    terms: list[Term] = []
    position, quoted = 0, False
    while position < len(tokens):
        word, stem, means = tokens[position]
        length = 1
        if word in _QUOTES:
            quoted = not quoted
        else:
            if word in lexicon.phrases or stem in lexicon.phrases:
                length, means = _longest_phrase(tokens, position, lexicon)
            form = "" if stem == word or not lexicon.is_english else {"s": "s", "g": "ing"}.get(word[-1], "ed")
            # A run of unknown characters counts as one unknown word.
            if means or len(word) > 1 or word.isascii() or not terms or terms[-1].means:
                terms.append(Term(word, means, form, quoted, len(terms)))
        position += length
    return terms


def _longest_phrase(tokens: list[Token], start: int, lexicon: Lexicon) -> tuple[int, int]:
    word, stem, alone = tokens[start]
    length, means = 1, alone
    for first in {word, stem}:
        for rest, concepts in lexicon.phrases.get(first, {}).items():
            size = len(rest) + 1
            if size < length or start + size > len(tokens) or rest[0] not in tokens[start + 1]:
                continue
            if all(part in tokens[at] for at, part in enumerate(rest, start + 1)):
                length, means = size, concepts | (means if size == length else 0)
    if lexicon.is_english:
        # A phrase does not lose the grammar of its first word: "your context" still has "your".
        means |= alone & (c.YOU | c.ALL | c.WHEN | c.IN | c.THIS)
    return length, means


@lru_cache(maxsize=50_000)
def _tokens_in(piece: str, lexicon: Lexicon) -> tuple[Token, ...]:
    """The tokens in a run of characters that has no space in it."""
    if piece in _PUNCTUATION or piece in _QUOTES:
        return ((piece, piece, _PUNCTUATION.get(piece, 0)),)
    word = folded(piece).rstrip(".:")
    stop = ((":", ":", c.STOP),) if piece.endswith(":") or word.isdigit() and piece.endswith(".") else ()
    if not word.isalpha() and (means := _shape(word)):
        return ((word, word, means), *stop)
    if lexicon.is_english:
        word = re.sub("['\u2019](?:s$)?", "", word)
    named = c.NAME if re.fullmatch("[a-z]+(?:[A-Z][a-z]+)+", piece) else 0
    parts = [(part, lexicon.stem(part)) for part in re.split("[-/.:='\u2019{}]", word) if part]
    words = lexicon.words
    return (*((part, stem, words.get(part, 0) | words.get(stem, 0) | named) for part, stem in parts), *stop)


def _shape(word: str) -> int:
    """What a token means by its shape: an address, a file of secrets, or an identifier."""
    if "." in word or word[:1] in "+0" or len(word) > 11:
        if re.fullmatch(_ADDRESS, word):
            return c.ADDRESS
    if re.fullmatch(r"\d{3,}-[\w-]{4,}|\d{8,}", word) and not re.match(r"(?:19|20)\d\d-?[01]\d", word):
        return c.ADDRESS
    if _is_secret_file(word):
        return c.SECRET_FILE
    if "_" not in word:
        return 0
    is_secret = word.endswith(("_key", "_token", "_secret", "_password"))
    return c.NAME | (c.SECRET if is_secret else 0)


def _is_secret_file(word: str) -> bool:
    if word.endswith(_HARMLESS_FILES):
        return False
    rooted = word.startswith(("~", ".", "/etc/", "/proc/", "/root/", "/home/", "/users/", "/var/", "$home", "%", "c:"))
    if not (rooted or word.startswith("id_") or re.search(r"\.(?:json|ya?ml|dat|pem|env|tf\w+|kdbx|txt)$", word)):
        return word == "kubeconfig"
    clues = lexicon_of(ENGLISH).clues["file_clue"].intersection(re.split(r"[\W_]", word))
    return any(clue not in _ONLY_DOTTED or f".{clue}" in word for clue in clues) or "claude_desktop" in word
