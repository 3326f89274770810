"""Removing what an author did not write as words: quotations, code, markup, links and mentions.

The rules come in two sets. Those that can span white space run on whole posts. The others run on
distinct white-space-separated chunks, of which a corpus has some thirty times fewer than tokens.
"""

import html

import polars as pl

Rules = list[tuple[str, str]]

_TARGET = r"""\((?:[^\s()]|\([^\s()]*\))*(?:\s+"[^"\n]*")?\)"""
_HTML_TAGS = "a|b|i|u|s|p|br|hr|em|strong|div|span|img|ul|ol|li|code|sup|sub|h[1-6]|table|tr|td"
_BBCODE_TAGS = "b|i|u|s|url|size|color|font|spoiler|center|list"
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

_MARKDOWN_BLOCKS: Rules = [
    (r"(?s)````.*?````|```.*?```|~~~\w*\r?\n.*?~~~", " "),
    (_QUOTED, " "),
    # Indented code follows an empty line. People indent lists and paragraphs too, and those stay.
    (
        rf"(?m)(?:\A|\n[ \t\r]*\n)(?:{_INDENT}[ \t]*[^\s*+\-\d].*\n)*"
        rf"{_INDENT}[ \t]*(?:[^\s*+\-\d].*)?{_LOOKS_LIKE_CODE}.*(?:\n{_INDENT}.*)*",
        "\n",
    ),
]
_BLOCKS: Rules = [
    (r"<wbr\s?/?>", ""),
    (
        r"(?is)<blockquote.*?</blockquote>|<pre\b.*?</pre>|\[quote[=\] ].*?\[/quote\]"
        r"|\[code[=\]].*?\[/code\]|\[img[=\] ].*?\[/img\]|\[user[=\]].*?\[/user\]",
        " ",
    ),
    (
        rf"!\[[^\]\n]*\]{_TARGET}|\]{_TARGET}|@_?\*\*[^*\n]+\*\*"
        rf"|</?(?:{_HTML_TAGS})(?:\s[^<>]*=[^<>]*)?\s?/?>"
        rf"|\[/?(?i:{_BBCODE_TAGS})(?:=[^\]\n]*)?\]",
        " ",
    ),
]
_MAY_HOLD_BLOCKS = ["&", ">", "]", "```", "~~~", "    ", "\t", "@*", "@_", "_x00"]

# Characters that show nothing, and the tones and styles of an emoji. A joiner stays before one.
_INVISIBLE = (
    r"[\u00ad\u034f\u180e\u200b\u200c\u200e\u200f\u2060-\u2064\ufe0e\ufe0f\ufeff\p{Emoji_Modifier}]"
)
_CHUNKS: Rules = [
    (rf"\\([_*])|{_INVISIBLE}", "$1"),
    (r"\u200d(\P{Extended_Pictographic}|$)", "$1"),
    (r"(\p{L})[´`‘′](\p{L})", "$1'$2"),
    (r"(?i)(?:[a-z][a-z0-9+]*://|www\.)\S*", " "),
]
# Word boundaries are slow to match, so each of these runs only where its first pattern is found.
_ADDRESSES = [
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


def _unescape(texts: pl.Series) -> pl.Series:
    # Only entities that end in a semicolon: html.unescape would also change "moss&notes".
    texts = texts.str.replace_all(r"&(?:amp;)+", "&")
    # A workbook's codes for control characters outlive its conversion to other formats.
    texts = texts.str.replace_all(r"_x00[01][0-9A-Fa-f]_", " ")
    found = (
        texts.str.extract_all(r"&#?[0-9A-Za-z]{1,30};")
        .explode(empty_as_null=False)
        .drop_nulls()
        .unique()
    )
    entities = found.to_list()
    if not entities:
        return texts
    return texts.str.replace_many(entities, [html.unescape(entity) for entity in entities])


def clean_blocks(texts: pl.Series, markdown: bool) -> pl.Series:
    marked = texts.str.contains_any(_MAY_HOLD_BLOCKS).arg_true()
    if marked.is_empty():
        return texts
    rules = _MARKDOWN_BLOCKS + _BLOCKS if markdown else _BLOCKS
    return texts.clone().scatter(marked, _apply(_unescape(texts.gather(marked)), rules))


def clean_chunks(chunks: pl.Series) -> pl.Series:
    chunks = _apply(chunks, _CHUNKS)
    for sign, address in _ADDRESSES:
        at = chunks.str.contains(sign).arg_true()
        chunks = chunks.scatter(at, chunks.gather(at).str.replace_all(address, " "))
    return _apply(chunks, _EMPHASIS)


def clean(texts: pl.Series, markdown: bool) -> pl.Series:
    return clean_chunks(clean_blocks(texts, markdown))
