"""The settings as people read them. Running this module rewrites both places."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Any

import yaml
from pydantic.fields import FieldInfo

from listn.settings import Section, Settings
from listn.store.paths import PROJECT

CONFIG, MANUAL = PROJECT / "config" / "config.yaml", PROJECT / "docs" / "settings.md"
_OWN_HEADING = "# Relative paths are relative to the working directory.\n"
_DEFAULT_HEADING = (
    "# The default settings. Put only what differs in a file of your own.\n" + _OWN_HEADING
)


def _walk(section: type[Section], *path: str) -> Iterator[tuple[tuple[str, ...], FieldInfo]]:
    """Sections, which have no description, and after each its settings."""
    for name, field in section.model_fields.items():
        yield (*path, name), field
        if not field.description and isinstance(field.annotation, type):
            yield from _walk(field.annotation, *path, name)


def _written(value: Any) -> str:
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6)[1:-2]


def commented_config(chosen: dict[str, Any] | None = None) -> str:
    """`chosen` has those that differ from the defaults."""
    lines, depth = [], 0
    for path, field in _walk(Settings):
        section = reduce(lambda outer, name: outer.get(name, {}), path[:-1], chosen or {})
        lines += [""] * (len(path) == 1 and (depth != 1 or not field.description))
        name, depth = f"{'  ' * (len(path) - 1)}{path[-1]}:", len(path)
        entry = f"{name} {_written(section.get(path[-1], field.default))}"
        lines.append(f"{entry:<25}  # {field.description}" if field.description else name)
    return (_OWN_HEADING if chosen else _DEFAULT_HEADING) + "\n".join(lines) + "\n"


def with_table(manual: str) -> str:
    rows = (
        f"| `{'.'.join(path)}` | `{_written(field.default)}` | {field.description} |\n"
        for path, field in _walk(Settings)
        if field.description
    )
    table = "| Setting | Default | Meaning |\n|---|---|---|\n" + "".join(rows)
    return re.sub(r"\| Setting \|.*\n(?:\|.*\n)*", lambda _: table, manual, count=1)


if __name__ == "__main__":
    CONFIG.write_text(commented_config(), "utf-8")
    MANUAL.write_text(with_table(MANUAL.read_text("utf-8")), "utf-8")
