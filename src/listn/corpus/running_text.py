"""A background given as text files, such as the Reddit Conversation Corpus of Dziri et al. (2019).

That corpus has a conversation a line, with tabs between its turns. In the download "with topic
words", a topic model's words follow the last turn, after a tab or an older "  |  ".
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from listn.messages import notice
from listn.sources.streams import Encoding, read_lines

BATCH_LINES = 200_000
_PLACEHOLDER = r"(?i)<\s?(?:person|url|number|user|unk|eos)\s?>"
_LAST_FIELD = r"(?:\t|  \|  )[^\t|]*$"
# A topic model leaves out such words, and that corpus is in English.
_FUNCTION_WORD = r"(?i)\b(?:the|a|an|i|you|it|is|was|to|of|and|in|that|this|for)\b"


def _ends_in_topics(lines: pl.Series) -> bool:
    """Whether every line has turns that are sentences, and then a field that is not one."""
    last = lines.str.extract(_LAST_FIELD, 0)
    if last.null_count() > len(lines) / 10:
        return False

    def function_share(texts: pl.Series) -> float:
        words = texts.str.count_matches(r"\w+").sum()
        return float(texts.str.count_matches(_FUNCTION_WORD).sum()) / max(float(words), 1)

    in_turns = function_share(lines.str.replace(_LAST_FIELD, ""))
    return in_turns > 0.03 and function_share(last) < in_turns / 5


def running_text(path: Path, encoding: Encoding) -> Iterator[pl.Series]:
    """Batches of lines, without the words that nobody wrote."""
    lines, has_topics = filter(str.strip, read_lines(path, encoding)), None
    while batch := list(islice(lines, BATCH_LINES)):
        texts = pl.Series(batch, dtype=pl.String)
        if has_topics is None and (has_topics := _ends_in_topics(texts.head(1000))):
            notice(f"{path}: the topic words at the end of each line are not counted.")
        if has_topics:
            texts = texts.str.replace(_LAST_FIELD, "")
        # A turn that starts with > must not take the later turns for part of its quotation.
        yield texts.str.replace_all(_PLACEHOLDER, " ").str.replace_all("\t", "\n")
