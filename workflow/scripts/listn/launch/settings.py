"""Checking the settings, and cutting out the part that each stage needs."""

import codecs
import datetime
import difflib
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from listn.corpus.periods import span
from listn.messages import InputError, listing

Config = dict[str, Any]
# These scripts put no spaces between words.
UNSPACED_LANGUAGES = ("zh", "ja", "th", "lo", "km", "my", "bo", "yue")
# Korean has spaces, but its background counts morphemes, which need a dictionary to split.
UNSPLIT_BACKGROUNDS = ("ko",)

_TYPE_NAMES = {
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "boolean": "true or false",
    "array": "a list",
    "object": "a section of settings",
    "null": "null",
}


def _tidy(value: Any, schema: Config) -> Any:
    """Undo what YAML does to settings as people type them."""
    types = schema.get("type", [])
    if isinstance(value, dict):
        inner = schema.get("properties", {})
        return {key: _tidy(item, inner.get(key, {})) for key, item in value.items()}
    if types == "array":
        is_one = isinstance(value, str) and schema["items"].get("type") == "string"
        value = [] if value is None else [value] if is_one else value
        return (
            [_tidy(item, schema["items"]) for item in value] if isinstance(value, list) else value
        )
    if isinstance(value, datetime.date) or (
        schema.get("format") == "period" and type(value) is int
    ):
        return str(value)
    if isinstance(value, str) and types == "number":
        try:
            return float(value)  # YAML reads 1e-3 as text
        except ValueError:
            return value
    if isinstance(value, str) and "enum" in schema:
        return value.lower()
    if types == "number" and type(value) is int:
        return float(value)
    return (
        int(value)
        if types == "integer" and isinstance(value, float) and value.is_integer()
        else value
    )


def _describe(error: jsonschema.ValidationError) -> str:
    path = [str(part) for part in error.absolute_path if not isinstance(part, int)]
    name, rule = ".".join(path), error.validator_value
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        known = list(schema["properties"])
        unknown = next(str(key) for key in error.instance if key not in known)
        close = difflib.get_close_matches(unknown, known, 1)
        mend = (
            f"Did you mean `{close[0]}`?"
            if close
            else f"The settings here are: {listing(known, 30)}."
        )
        return f"Unknown setting `{'.'.join([*path, unknown])}`. {mend}"
    if error.validator == "type":
        names = [rule] if isinstance(rule, str) else schema["type"]
        wanted = " or ".join(_TYPE_NAMES[kind] for kind in names)
    elif error.validator == "enum":
        wanted = "one of " + listing(schema["enum"]).replace("None", "null")
    else:
        return f"The setting `{name}` is not valid: {error.message}."
    return f"The setting `{name}` must be {wanted}, not {error.instance!r}."


def _check_values(config: Config) -> None:
    corpus, language = config["corpus"], config["language"]
    for name in ("start", "end"):
        try:
            span(corpus[name] or "2000")
        except ValueError:
            raise InputError(
                f"`corpus.{name}` must be like 2018-04 or 2018-04-30, not {corpus[name]!r}."
            ) from None
    if corpus["start"] and corpus["end"] and span(corpus["start"])[0] >= span(corpus["end"])[1]:
        raise InputError("`corpus.start` is after `corpus.end`. Swap them.")
    for name, value in (
        ("corpus.encoding", corpus["encoding"]),
        ("table_encoding", config["table_encoding"]),
    ):
        try:
            codecs.lookup(value)
        except LookupError:
            raise InputError(f"`{name}` is {value!r}. Name an encoding such as cp1252.") from None
    if language in UNSPACED_LANGUAGES or (
        language in UNSPLIT_BACKGROUNDS and config["background"] == ["wordfreq"]
    ):
        raise InputError(
            f"LISTN cannot split `language: {language}` into words. Put spaces between the words "
            "of your posts and of your own `background`, and set `language: und`."
        )
    if config["test_set"] and config["annotations"]:
        raise InputError(
            "`test_set` and `annotations` are both set. They are alternatives: keep one."
        )


def validated(config: Config, schema_path: Path) -> Config:
    schema = yaml.load(schema_path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    tidy: Config = _tidy(dict(config), schema)
    errors = sorted(jsonschema.Draft202012Validator(schema).iter_errors(tidy), key=str)
    if errors:
        raise InputError("\n".join(dict.fromkeys(map(_describe, errors))))
    tidy["language"] = tidy["language"].lower().replace("_", "-").partition("-")[0]
    _check_values(tidy)
    return tidy


def tokeniser_settings(config: Config) -> Config:
    text = config["text"]
    return {
        "recipe": text["tokeniser"],
        "language": config["language"],
        "markdown": text["markdown"],
    }


def reading_settings(config: Config, filtered: bool = True) -> Config:
    names = ["columns", "encoding", "date_order", "bad_records"]
    names += ["communities", "start", "end"] * filtered
    return {name: config["corpus"][name] for name in names}


def fit_settings(config: Config, model: str) -> Config:
    """Only what this fit depends on, so that no other change reruns it."""
    settings = config["model"]
    unused = {"als", "adam", "thread_cap"} - {settings["solver"]}
    unused |= {"adjacency_weight"} if model == "listn-c" else set()
    return {name: value for name, value in settings.items() if name not in unused}


def shareable(config: Config) -> Config:
    """The settings without paths, communities or words, any of which may hold a person's name."""
    kept = ("language", "phrases", "text", "pseudo_count", "model", "clusters", "scoring", "report")
    return {name: config[name] for name in kept} | {
        "corpus": {name: config["corpus"][name] for name in ("start", "end", "step")},
        "filters": {name: config["filters"][name] for name in ("min_steps", "min_users")},
        "background": "wordfreq" if config["background"] == ["wordfreq"] else "the user's own",
    }
