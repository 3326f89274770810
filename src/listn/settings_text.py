"""The settings as people read them. Running this module rewrites both places."""

import re
from collections.abc import Iterator

import yaml
from pydantic.fields import FieldInfo

from listn.settings import Section, Settings
from listn.store.paths import PROJECT

CONFIG, MANUAL = PROJECT / "config" / "config.yaml", PROJECT / "docs" / "settings.md"
_HEADING = """\
# The default settings. Put only what differs in a file of your own.
# Relative paths are relative to the working directory.
"""


def _walk(section: type[Section], *path: str) -> Iterator[tuple[tuple[str, ...], FieldInfo]]:
    """Sections, which have no description, and after each its settings."""
    for name, field in section.model_fields.items():
        yield (*path, name), field
        if not field.description and isinstance(field.annotation, type):
            yield from _walk(field.annotation, *path, name)


def _default(field: FieldInfo) -> str:
    return yaml.safe_dump(field.default, default_flow_style=True).splitlines()[0]


def commented_config() -> str:
    lines, depth = [], 0
    for path, field in _walk(Settings):
        lines += [""] * (len(path) == 1 and (depth != 1 or not field.description))
        name, depth = f"{'  ' * (len(path) - 1)}{path[-1]}:", len(path)
        entry = f"{name} {_default(field)}"
        lines.append(f"{entry:<25}  # {field.description}" if field.description else name)
    return _HEADING + "\n".join(lines) + "\n"


def with_table(manual: str) -> str:
    rows = (
        f"| `{'.'.join(path)}` | `{_default(field)}` | {field.description} |\n"
        for path, field in _walk(Settings)
        if field.description
    )
    table = "| Setting | Default | Meaning |\n|---|---|---|\n" + "".join(rows)
    return re.sub(r"\| Setting \|.*\n(?:\|.*\n)*", lambda _: table, manual, count=1)


if __name__ == "__main__":
    CONFIG.write_text(commented_config(), "utf-8")
    MANUAL.write_text(with_table(MANUAL.read_text("utf-8")), "utf-8")
