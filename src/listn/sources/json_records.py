"""Streaming NDJSON and JSON arrays, decoding only the fields that are asked for."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from listn.messages import InputError
from listn.sources.streams import (
    MAX_RECORD_BYTES,
    Allowance,
    Encoding,
    damaged,
    open_bytes,
    open_text,
    too_long,
)

BLOCK_BYTES = 2**20
SAMPLE_RECORDS = 1000
Block = tuple[Sequence[int], list[Any]]

_PADDING = b"\xef\xbb\xbf\x00 \t\r\n"
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def _too_deep(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: the record is nested past the JSON parser's depth limit "
        "(about 1,000 levels). Check that the file holds posts."
    )


def _line_blocks(path: Path) -> Iterator[tuple[range, bytes]]:
    line = 1
    with open_bytes(path) as stream:
        while block := stream.read(BLOCK_BYTES):
            rest = stream.readline(MAX_RECORD_BYTES + 1)
            if len(block) - block.rfind(b"\n") + len(rest) > MAX_RECORD_BYTES:
                raise too_long(path, line + block.count(b"\n"))
            block += rest
            # Several times as fast as bytes.count.
            count = int(np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n"))) + 1
            yield range(line, line + count), block
            line += count


def _mend_text(value: Any) -> Any:
    # Half an emoji is valid JSON, but cannot be stored as UTF-8.
    return _SURROGATE.sub(" ", value) if isinstance(value, str) else value


def _convert(record: Any, shape: Any) -> Any:
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    return msgspec.convert({key: _mend_text(value) for key, value in record.items()}, shape)


def _decode_line(raw: bytes, decoder: msgspec.json.Decoder[Any]) -> Any:
    try:
        return decoder.decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError):
        # The slower parser also takes NaN and lone surrogates, which real dumps contain.
        return _convert(json.loads(raw.decode(), strict=False), decoder.type)


def _ndjson_blocks(path: Path, shape: Any, allowance: Allowance) -> Iterator[Block]:
    decoder = msgspec.json.Decoder(shape)
    for lines, block in _line_blocks(path):
        try:
            records = decoder.decode_lines(block)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            records = []
        if len(records) == len(lines):
            yield lines, records
            continue
        kept, records = [], []
        for line, padded in zip(lines, block.split(b"\n"), strict=False):
            if not (raw := padded.strip(_PADDING)):
                continue
            try:
                records.append(_decode_line(raw, decoder))
                kept.append(line)
            except RecursionError:
                raise _too_deep(path, line) from None
            except UnicodeDecodeError:
                allowance.spend(line, "the record is not UTF-8")
            except ValueError as error:
                cause = getattr(error, "msg", error)
                allowance.spend(line, f"the record is cut short or is not valid JSON ({cause})")
        yield kept, records


def _array_blocks(path: Path, shape: Any, encoding: Encoding) -> Iterator[Block]:
    parse = json.JSONDecoder(strict=False).raw_decode
    with open_text(path, encoding) as text:
        head, _, buffer = text.read(BLOCK_BYTES).partition("[")
        line = 1 + head.count("\n")
        while True:
            lines: list[int] = []
            records: list[Any] = []
            start, problem = 0, ""
            while not problem:
                gap = _BETWEEN_ITEMS.match(buffer, start)
                assert gap
                line += gap.group().count("\n")
                start = gap.end()
                if buffer.startswith("]", start):
                    if (buffer[start + 1 :] + text.read(BLOCK_BYTES)).strip():
                        raise damaged(path, f"more follows the array's end on line {line}")
                    yield lines, records
                    return
                try:
                    record, end = parse(buffer, start)
                    records.append(_convert(record, shape))
                except RecursionError:
                    raise _too_deep(path, line) from None
                except ValueError as error:
                    problem = str(getattr(error, "msg", error))
                else:
                    lines.append(line)
                    line += buffer.count("\n", start, end)
                    start = end
            yield lines, records
            if len(buffer) - start > MAX_RECORD_BYTES:
                raise too_long(path, line)
            if not (more := text.read(BLOCK_BYTES)):
                raise damaged(path, f"line {line}: {problem}")
            buffer = buffer[start:] + more


def _blocks(path: Path, shape: Any, encoding: Encoding, allowance: Allowance) -> Iterator[Block]:
    with open_bytes(path) as stream:
        is_array = stream.read(4096).lstrip(_PADDING).startswith(b"[")
    if is_array:
        return _array_blocks(path, shape, Encoding(setting=encoding.setting))
    return _ndjson_blocks(path, shape, allowance)


def json_fields(path: Path, encoding: Encoding, allowance: Allowance) -> list[str]:
    """The keys of the first records; those of a nested object are written `outer.inner`."""
    blocks = _blocks(path, dict, encoding, allowance)
    names: dict[str, None] = {}
    for record in islice((record for _, block in blocks for record in block), SAMPLE_RECORDS):
        for key, value in record.items():
            if isinstance(value, dict):
                names.update(dict.fromkeys(f"{key}.{inner}" for inner in value))
            else:
                names[key] = None
    return list(names)


def json_blocks(
    path: Path, keys: list[str], encoding: Encoding, allowance: Allowance
) -> Iterator[Block]:
    """Lines and records, in which the value of `keys[n]` is the attribute `f<n>`."""
    shape = msgspec.defstruct(
        "Record",
        [(f"f{number}", Any, None) for number in range(len(keys))],
        rename={f"f{number}": key for number, key in enumerate(keys)},
        gc=False,
    )
    return _blocks(path, shape, encoding, allowance)
