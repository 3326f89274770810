"""The words that a reader sees as the author's own, in a post with HTML or BBCode."""

import re
from collections import Counter

from lxml import etree

_INLINE = "a b i u s em strong span code sup sub wbr small big mark del ins strike font abbr kbd tt"
_BLOCKS = (
    "p br hr div img ul ol li h1 h2 h3 h4 h5 h6 table tbody thead tr td th details summary center"
)
# Quotations, code, embeds and attachments.
_HIDDEN = "blockquote pre aside script style iframe video audio svg figure title quote"
_HIDDEN_CLASSES = re.compile(
    r"(?i)(?:^|\s)(?:invisible|ellipsis|hidden|h-card|mention(?:-group)?|username|quotelink|deadlink"
    r"|quote(?:header|footer|-inline|title|content|top|main)|\w+_quote|ipsquote|bbcodeblock|bbcode_container"
    r"|(?:inline-)?onebox|lightbox-wrapper|(?:inline-)?attachment|signature|poll)(?:\s|$)"
)
_INLINE_TAGS, _HIDDEN_TAGS = set(_INLINE.split()), set(_HIDDEN.split())
_KNOWN = "|".join(f"{_INLINE} {_BLOCKS} {_HIDDEN}".split())
HTML_TAG = rf"(?i)</?(?:{_KNOWN})(?:\s[^<>]*=[^<>]*)?\s?/?>"
# A post that is markup throughout, where others only hold some.
HTML_PAGE = rf"(?i)\A\s*<(?:(?:{_KNOWN}|html|body|t|r)[\s/>]|!--|!doctype)|</(?:p|div)>\s*\z"
# Any other < is text, as in Vec<Pot> or <3.
_TAG_OR_SIGN = re.compile(
    r"""<(?:(/?)([a-zA-Z][a-zA-Z0-9:-]{0,30})(\s(?:="[^"<]*"|[^<>])*+|/)?>)?"""
)
_KNOWN_TAGS = set(_KNOWN.split("|"))
# libxml2 gives up, in silence, on what is nested deeper than 2,048.
_DEEPEST = 2000

_HIDDEN_CODES = {
    *("quote", "code", "php", "html", "img", "attach", "attachment", "media", "youtube"),
    *("video", "embed", "gallery", "user", "mention", "member", "email"),
}
_PLAIN_CODES = "b|i|u|s|url|size|color|font|spoiler|center|list"
BBCODE_TAG = rf"(?i)\[/[a-z]{{1,20}}(?::\w+)*\]|\[(?:{_PLAIN_CODES})(?:=[^\]\n]*)?\]"
# phpBB adds an id after a colon. Before an address in brackets, it is a Markdown link.
_CODE = re.compile(
    r"\[(/?)([a-zA-Z]{1,20}|\*)"
    r"""(?:[=: ](?:"[^"\n]{0,200}"(?=[\] ])|\[\w{1,20}\]|[^\[\]\n]){0,300}+)?\](?!\(\w+:)"""
)


class _OwnText:
    """What lxml's parser reports to."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        # For each open element, whether it or one around it is hidden.
        self._hidden = [False]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        classes = attributes.get("class", "") if attributes else ""
        is_hidden = self._hidden[-1] or tag in _HIDDEN_TAGS
        if classes and "hashtag" not in classes:
            # On an imageboard, a span of this class is greentext.
            is_quote = tag != "span" and "quote" in classes.split()
            is_hidden = is_hidden or is_quote or bool(_HIDDEN_CLASSES.search(classes))
        is_hidden = is_hidden or "data-mentionid" in attributes
        if attributes and "none" in attributes.get("style", ""):
            is_hidden = is_hidden or bool(re.search(r"display:\s*none", attributes["style"]))
        self._hidden.append(is_hidden)
        if tag not in _INLINE_TAGS or is_hidden:
            self._parts.append(" " if tag in _INLINE_TAGS else "\n")

    def end(self, tag: str) -> None:
        self._hidden.pop()
        if tag not in _INLINE_TAGS and tag != "br":
            self._parts.append("\n")

    def data(self, text: str) -> None:
        if not self._hidden[-1]:
            self._parts.append(text)

    def close(self) -> str:
        text, self._parts, self._hidden = "".join(self._parts), [], [False]
        return text


def _with_only_tags_as_tags(text: str) -> str:
    """An element that would hide the rest, but never closes, is only being talked about."""
    closed, depth = set(re.findall(r"</([a-z][a-z0-9:-]*)", text.lower())), 0

    def kept(found: re.Match[str]) -> str:
        nonlocal depth
        name = (found[2] or "").lower()
        rest = (found[3] or "").strip("/ ")
        if not ("=" in rest or name in closed or (name in _KNOWN_TAGS and not rest)):
            return "&lt;" + found[0][1:]
        depth += 0 if name in ("br", "wbr", "img", "hr") else -1 if found[1] else 1
        is_odd = name not in closed and name not in _KNOWN_TAGS - _HIDDEN_TAGS
        return " " if is_odd or depth > _DEEPEST or name in ("html", "body") else found[0]

    return _TAG_OR_SIGN.sub(kept, text.replace("\0", " "))


def from_html(texts: list[str]) -> list[str]:
    parser = etree.HTMLParser(target=_OwnText(), huge_tree=True, encoding="utf-8")
    return [
        etree.fromstring(f"<body>{_with_only_tags_as_tags(text)}".encode(), parser)
        for text in texts
    ]


def from_bbcode(text: str) -> str:
    """A tag counts if it is a usual one, or is closed. One that is never closed hides nothing."""
    tags = list(_CODE.finditer(text))
    closed = {tag[2].lower() for tag in tags if tag[1]}
    parts: list[str] = []
    # For each open tag that hides its content: its name, and the parts before it.
    opened: list[tuple[str, int]] = []
    open_names: Counter[str] = Counter()
    done = 0
    for tag in tags:
        name = tag[2].lower()
        if not (name in closed or name == "*" or re.fullmatch(_PLAIN_CODES, name)):
            continue
        parts.append(text[done : tag.start()])
        done = tag.end()
        if name in _HIDDEN_CODES and not tag[1]:
            opened.append((name, len(parts)))
            open_names[name] += 1
        while tag[1] and open_names[name]:
            inner, start = opened.pop()
            open_names[inner] -= 1
            if inner == name:
                del parts[start:]
                break
        parts.append(" ")
    return "".join(parts) + text[done:]
