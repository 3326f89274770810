"""Removing what an author did not write as words: quotations, code, markup, links and mentions.

The rules come in two sets. Those that can span white space run on whole posts. The others run on
distinct white-space-separated chunks, of which a corpus has some thirty times fewer than tokens.
"""

import html
from collections.abc import Callable, Iterable
from functools import partial

import polars as pl

from listn.text.markup import BBCODE_TAG, HTML_PAGE, HTML_TAG, from_bbcode, from_html

Rules = list[tuple[str, str]]

_TARGET = r"""\((?:[^\s()]|\([^\s()]*\))*(?:\s+"[^"\n]*")?\)"""
_DOMAINS = "com|org|net|edu|gov|io|info|xyz|co\\.uk|ly|gg|tv"
_FILE_TYPES = "html?|php|png|jpe?g|gif|webp|pdf|mp4"

# After >, a letter or a space starts a quotation. Not so a spoiler (>!), an amount (>50%), a face
# (>.<) or an imageboard's link to a post (>>123, >>>/b/).
_QUOTED = (
    r"(?m)^ {0,3}>+(?:(?:[^>!\n0-9\p{Sc}=._:/~+\-N]|\d+[.)]\s|\.\.|_\w|/[ru]/"
    r"|[~+\-]\D|N[^o]|No[^.]).*)?$"
)
_INDENT = r"(?: {4}|\t)"
_LOOKS_LIKE_CODE = (
    r"(?:[{}\\|]| = |\w[\[_]|\w\((?:[^s]|s[^)])|::|\$ | --?[a-z]|\s[~.]?/\w|</|#include|;\r?$)"
)

_WROTE = r"(?:wrote|writes|schrieb[^\n:]*|a écrit|escribió|ha scritto|schreef[^\n:]*) ?:[ \t\r]*"
_MAIL: Rules = [
    (r"(?m)^-+BEGIN PGP SIGNED MESSAGE-+\s*(?:Hash: .*)?", ""),
    (r"(?s)-+BEGIN PGP [A-Z ]+-+.*?(?:-+END PGP [A-Z ]+-+|\z)", ""),
    # The line that introduces a quotation: with a date or an address, or a bare name before one.
    (
        rf"(?m)^(?:On|Am|Le|El|Il|Op) .*\d.*(?:\n.{{0,80}}?)??{_WROTE}$"
        rf"|^.{{0,120}}<\S+(?:@| at )\S+>.{{0,40}}{_WROTE}$",
        "",
    ),
    (rf"(?m)^(?:(?:\S+ ){{1,5}}(?:{_WROTE}|wrote on .*)|Quoting .*|\* .*<\S+> \[.*)\n\s*>", ">"),
    # What follows these is the earlier message, a list's footer, or a signature.
    (
        r"(?s)(?:\A|\n)(?:-+ ?(?:Original Message|Forwarded message) ?-+|-+ next part -+"
        r"|(?:_+\s+)?From: [^\n]*\n(?:Sent|Date): [^\n]*\n(?:To|Subject): "
        r"|--\s+You received this message because|Sent from my [\w ]{1,30}\s*\z|(?:- )?-- \r?\n).*",
        "",
    ),
    (r"\n_{20,}\r?\n.*mailing list(?s:.*)|\n--\r?(?:\n.{1,72}){1,4}\s*\z", ""),
]
_MAY_HOLD_MAIL = ["\n--", "----", "\n____", "\n- --", "\nFrom: ", "\nSent from", "Quoting ", "> ["]
_MAY_HOLD_MAIL += ["wrote:", "wrote on", "writes:"]
_MAY_HOLD_MAIL += ["schrieb", "schreef", "a écrit", "escribió", "ha scritto"]
_FENCED: Rules = [(r"(?s)````.*?````|```.*?```|~~~\w*\r?\n.*?~~~", " ")]
_MARKDOWN_BLOCKS: Rules = [
    (_QUOTED, " "),
    # Indented code follows an empty line. People indent lists and paragraphs too, and those stay.
    (
        rf"(?m)(?:\A|\n[ \t\r]*\n)(?:{_INDENT}[ \t]*[^\s*+\-\d].*\n)*"
        rf"{_INDENT}[ \t]*(?:[^\s*+\-\d].*)?{_LOOKS_LIKE_CODE}.*(?:\n{_INDENT}.*)*",
        "\n",
    ),
]
_LINKS: Rules = [
    (rf"!\[[^\]\n]*\]{_TARGET}|\]{_TARGET}|@_?\*\*[^*\n]+\*\*", " "),
    # Slack's and Discord's: a link with its label; a mention, a channel, an emoji or a time.
    (r"<(?:https?|mailto):[^|<>\s]*\|([^<>\n]*)>|<(?:[@#!][\w!&]|a?:\w+:\d|t:\d)[^<>\n]*>", " $1 "),
]
_MAY_HOLD_BLOCKS = ["&", ">", "]", "```", "~~~", "    ", "\t", "@*", "@_", "_x00"]

# Characters that show nothing, and the tones and styles of an emoji. A joiner stays before one.
_INVISIBLE = (
    r"[\u00ad\u034f\u180e\u200b\u200c\u200e\u200f\u2060-\u2064\ufe0e\ufe0f\ufeff\p{Emoji_Modifier}]"
)
_ODD_CHARACTERS: Rules = [
    (rf"\\([_*])|{_INVISIBLE}", "$1"),
    (r"\u200d(\P{Extended_Pictographic}|$)", "$1"),
    (r"(\p{L})[´`‘′\x19](\p{L})", "$1'$2"),
]
# Word boundaries are slow to match, so each of these runs only where its first pattern is found.
_ADDRESSES = [
    (r"://|(?i-u)www\.", r"(?i)(?:[a-z][a-z0-9+]*://|www\.)\S*"),
    # An address or a mention. In gl@ze or amig@s, few letters follow the sign.
    (
        "@",
        r"[\w.+\-]*@[\w.\-]*(?:\.\w|[\d_\-]|\w{6})(?:[\w.\-]*\w)?"
        r"|\B@[\w.\-]*\w|[\w.+\-]{4,}@[\w.\-]{2,}\w",
    ),
    (
        rf"(?i)\.(?:{_DOMAINS}|{_FILE_TYPES}|[a-z]{{2,}}/)",
        rf"(?i)[\w.\-]*\w\.(?:(?:{_DOMAINS}|{_FILE_TYPES})\b|[a-z]{{2,}}/)\S*",
    ),
    (r"[urUR]/|:[a-zA-Z]", r"(?i)/?\b[ur]/[\w\-]+|\B:[a-z][a-z0-9_+\-]+:\B"),
]
_EMPHASIS: Rules = [
    # Stars for emphasis. Those in f**k have a letter on both sides, and no partner.
    (r"(^|[^\p{L}*])\*+(?:([^*\s]+)\*+)?|~~", "$1$2"),
    (r"\*+([^\p{L}*]|$)", "$1"),
]


def _apply(texts: pl.Series, rules: Rules) -> pl.Series:
    for pattern, replacement in rules:
        texts = texts.str.replace_all(pattern, replacement)
    return texts


def _where(
    texts: pl.Series, wanted: pl.Series, change: Callable[[pl.Series], Iterable[str]]
) -> pl.Series:
    """Few texts need any one change, and finding them is far quicker than making it."""
    if (at := wanted.arg_true()).is_empty():
        return texts
    return texts.clone().scatter(at, pl.Series(change(texts.gather(at)), dtype=pl.String))


def _unescape(texts: pl.Series) -> pl.Series:
    # Only entities that end in a semicolon: html.unescape would also change "moss&notes".
    texts = texts.str.replace_all(r"&(?:amp;)+", "&")
    # A workbook's codes for control characters outlive its conversion to other formats.
    texts = texts.str.replace_all(r"_x00[01][0-9A-Fa-f]_", " ")
    found = texts.str.extract_all(r"&#?[0-9A-Za-z]{1,30};").explode(empty_as_null=False)
    if not (entities := found.drop_nulls().unique().to_list()):
        return texts
    return texts.str.replace_many(entities, [html.unescape(entity) for entity in entities])


def _parsed(texts: pl.Series) -> pl.Series:
    """HTML's own indentation is no code block."""
    texts = texts.str.replace_all(r"(?is)<!--.*?-->|<!doctype[^<>]*>", " ")
    return pl.Series(from_html(texts.to_list())).str.replace_all(r"(?m)^[ \t]+", "")


def clean_blocks(texts: pl.Series, markdown: bool) -> pl.Series:
    """Markup that encloses goes first, since the rules for lines would cut its tags."""

    def stray_tags(marked: pl.Series) -> pl.Series:
        escaped = marked.str.replace_all("&", "&amp;", literal=True)
        return _apply(_parsed(escaped), [(_QUOTED, " ")] * markdown)

    def blocks(marked: pl.Series) -> pl.Series:
        marked = _apply(marked, _FENCED * markdown)
        is_page = marked.str.contains(HTML_PAGE)
        marked = _unescape(_where(marked, is_page, _parsed))
        marked = _where(marked, marked.str.contains(BBCODE_TAG), partial(map, from_bbcode))
        may_be_mail = marked.str.contains_any(_MAY_HOLD_MAIL)
        marked = _where(marked, may_be_mail, lambda mail: _apply(mail, _MAIL))
        marked = _apply(marked, _MARKDOWN_BLOCKS * markdown)
        return _apply(_where(marked, marked.str.contains(HTML_TAG) & ~is_page, stray_tags), _LINKS)

    return _where(texts, texts.str.contains_any(_MAY_HOLD_BLOCKS + _MAY_HOLD_MAIL), blocks)


def clean_chunks(chunks: pl.Series) -> pl.Series:
    is_odd = chunks.str.contains(r"[^ -~]|[\\`]")
    chunks = _where(chunks, is_odd, lambda odd: _apply(odd, _ODD_CHARACTERS))
    for sign, address in _ADDRESSES:
        chunks = _where(chunks, chunks.str.contains(sign), partial(_apply, rules=[(address, " ")]))
    return _where(chunks, chunks.str.contains_any(["*", "~~"]), lambda few: _apply(few, _EMPHASIS))


def clean(texts: pl.Series, markdown: bool) -> pl.Series:
    return clean_chunks(clean_blocks(texts, markdown))
