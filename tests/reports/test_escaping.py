"""Whatever a server or a pull request plants stays text, in every format."""

import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mcp_gate.model.text import visible
from mcp_gate.reports import markdown_text
from mcp_gate.reports.escaping import log_safe
from mcp_gate.reports.render import FORMATS, render
from tests.reports.runner import commands_in
from tests.reports.samples import planted

FRAGMENTS = [
    *["::error::x", "::", ":", "##[error]", "##vso[task.complete]", "##", "#", "%0A", "%", ",", "=", " ", "    "],
    *["\n", "\r", "\r\n", "\t", "\0", "\x1b[31m", "\x1b]8;;x\x07", "\x7f", "\x85", "\x9b", "\u2028", "\u202e", "\xa0"],
    *["\u200b", "\ufeff", "\uffff", "\ud800", "\udc80", "\U000e0041", "é", "漢", "😀", "word", "1.", "- ", "> ", "---"],
    *["<img src=x>", "</details>", "</code>", "<!--", "]]>", "&lt;", "&", '"', "'", "<", "[a](https://e.example)"],
    *["![a](b)", "[", "]", "(", ")", "[^1]", "*", "_", "~~", "`", "```", "|", "\\", "$", "{0}", "}", "@team", "#12"],
    *["https://e.example", "www.e.example", "a@e.example", ":smile:", '"results":[]'],
]
hostile = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), min_size=1, max_size=8).map("".join).filter(bool)
some = settings(max_examples=60, deadline=None)
markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def assert_inert(output):
    assert commands_in(output) == []
    assert all(line == visible(line) for line in output.split("\n"))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text, self.outside_code, self._in_code = [], [], "", "", False
        self.feed(markdown.render(text))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for key, value in attrs if key in ("href", "src")]
        self._in_code |= tag == "code"

    def handle_endtag(self, tag):
        self._in_code &= tag != "code"

    def handle_data(self, data):
        self.text += data
        self.outside_code += " " if self._in_code else data

    def handle_comment(self, data):
        self.tags.append("comment")

    @property
    def structure(self):
        return [tag for tag in self.tags if tag not in ("code", "span", "ins", "del", "br")]


@given(hostile)
@example("ok\n  ::error::x")
def test_a_message_is_made_safe_for_a_log(text):
    assert_inert(log_safe(text))
    assert log_safe(text).count("\n") == text.count("\n")


def test_an_ordinary_message_is_left_alone():
    message = "Cannot reach http://[::1]:8000.\n  ## Heading: é [1]"
    assert log_safe(message) == message


@pytest.mark.parametrize("format", [format for format in FORMATS if format != "github"])
@some
@given(text=hostile)
@example(text="\n::error::x ##[error]y \x1b[2J")
def test_no_format_holds_a_command_or_a_control_character(format, text):
    assert_inert(render(planted(text), format))


@some
@given(hostile, st.integers(40, 60))
def test_wrapping_puts_no_command_at_the_start_of_a_line(text, width):
    coloured = render(planted(f"{text} ::error::x " * 5), "text", terminal_width=width, color=True)
    assert commands_in(coloured) == []
    assert_inert(render(planted(f"{text} ::error::x " * 5), "text", terminal_width=width))
    assert "\x1b" not in re.sub(r"\x1b\[[\d;]+m", "", coloured)


@some
@given(hostile)
def test_the_only_commands_are_our_annotations(text):
    output = render(planted(text), "github")
    commands = commands_in(output)
    assert [command.name for command in commands] == ["error"] * 4 + ["notice"]
    assert all(line == visible(line) for line in output.split("\n"))
    for command in commands:
        assert command.properties.keys() <= {"file", "line", "endLine", "col", "endColumn", "title"}
        assert_inert(command.message)


@some
@given(hostile.filter(lambda text: not re.search("[\ud800-\udfff]", text)))
def test_json_gives_back_the_very_text(text):
    finding = json.loads(render(planted(text), "json"))["findings"][0]
    assert finding["item"] == finding["message"] == finding["location"]["file"] == text


def test_json_spells_out_a_lone_surrogate():
    finding = json.loads(render(planted("😀\ud83d \\ud800"), "json"))["findings"][0]
    assert finding["item"] == "😀\\u{D83D} \\ud800"


@some
@given(hostile)
def test_sarif_has_no_link_or_placeholder(text):
    for result in json.loads(render(planted(text), "sarif"))["runs"][0]["results"]:
        assert not re.search(r"[\[\]{}]", re.sub(r"\\[\\\[\]]|\{\{|\}\}", "", result["message"]["text"]))
        assert re.fullmatch(r"[\w/.~()%-]+", result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])


@some
@given(hostile)
def test_junit_keeps_its_elements(text):
    def tags(text):
        return [element.tag for element in ElementTree.fromstring(render(planted(text), "junit").encode()).iter()]

    assert tags(text) == tags("plain")


@some
@given(hostile)
def test_markdown_keeps_its_structure(text):
    page, plain = Page(render(planted(text), "markdown")), Page(render(planted("plain"), "markdown"))
    assert page.structure == plain.structure
    assert page.links == plain.links
    assert not re.search(r"://|www\.|@|#\d", page.outside_code)


@given(hostile)
def test_markdown_shows_the_very_text(text):
    assert Page(f"x {markdown_text.literal(text)} y").text == f"x {visible(text)} y\n"
    assert Page(f"x {markdown_text.code(f'a{text}')} y").text == f"x a{visible(text)} y\n"
