"""The phrases that several formats share."""

from ..model import Finding, Location
from ..unicode.display import quoted, visible


def inert(line_start: str) -> str:
    """GitHub obeys a line of the log that starts with `::`, even after spaces."""
    return f"./{line_start}" if line_start.lstrip().startswith("::") else line_start


def position(finding: Finding) -> str:
    return ":".join(str(part) for part in (inert(finding.path), finding.line, finding.column) if part is not None)


def address(location: Location | Finding) -> str:
    """The record and field, where there are some."""
    parts = [f"record {location.record}"] * bool(location.record) + [f"field {location.field}"] * bool(location.field)
    return ", ".join(parts)


def whereabouts(location: Location) -> str:
    inside = address(location)
    return location.path + (f":{location.line}" if location.line else "") + (f" ({inside})" if inside else "")


def advice(finding: Finding) -> str | None:
    if finding.replacement is None:
        return None
    if not finding.text:
        action = "remove it" if finding.rule == "bom" else "transcode the file to UTF-8"
    elif finding.replacement == finding.text:
        action = "write it as an escape"
    else:
        action = f"replace with {quoted(finding.replacement)}" if finding.replacement else "remove it"
    return f"{action} ({'--fix' if finding.safe else '--fix --unsafe-fixes'})"


def sentence(finding: Finding) -> str:
    """The message with all that a format has no other place for, safe to show."""
    notes = [address(finding), *(f"see {whereabouts(place)}" for place in finding.related[:1])]
    return visible(finding.message + "".join(f"; {note}" for note in notes if note))
