"""Findings that a project has accepted for now. docs/ci.md describes the file."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from ..model import Error, Finding
from .identity import identity, in_ascii

VERSION = 1
_FIELDS = ("rule", "field", "text", "context")
_Known = Counter[tuple[str, ...]]


def _from_folder(path: str, baseline: str) -> str:
    """Paths start at the baseline's folder, so that it works from any directory."""
    if "://" not in path and path != "-":
        path = os.path.relpath(path, os.path.dirname(baseline) or ".").replace(os.sep, "/")
    return in_ascii(path)


def dump(findings: Iterable[Finding], path: str) -> tuple[str, int]:
    """The file's text, sorted and with one entry a line, and the number of findings."""
    names: dict[str, str] = {}
    counts = Counter(
        (names.get(found.path) or names.setdefault(found.path, _from_folder(found.path, path)), *identity(found))
        for found in findings
    )
    entries = (
        dict(zip(("path", *_FIELDS, "count"), (*key, count), strict=True)) for key, count in sorted(counts.items())
    )
    lines = ",\n".join(f"  {json.dumps(entry)}" for entry in entries)
    return f'{{"version": {VERSION}, "findings": [\n{lines}\n]}}\n', counts.total()


class Baseline:
    def __init__(self, path: str) -> None:
        self._path = path
        self._known: dict[str, _Known] = defaultdict(Counter)
        #: By path, what the last reading of its findings did not match.
        self._unmatched: dict[str, _Known] = {}
        try:
            with open(path, "rb") as file:
                self._read(json.load(file))
        except OSError as error:
            raise Error(f"cannot read the baseline {path}: {error.strerror}; make it with --write-baseline") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            advice = "restore it, or make it anew with --write-baseline"
            raise Error(f"the baseline {path} is corrupt ({type(error).__name__}: {error}); {advice}") from error

    def _read(self, content: dict[str, list[dict[str, str]]]) -> None:
        version: object = content["version"]
        if type(version) is not int or version != VERSION:
            raise Error(f"the baseline {self._path} has version {version}, and this release reads {VERSION}; upgrade")
        if not isinstance(content["findings"], list):
            raise TypeError("`findings` is no list")
        for entry in content["findings"]:
            path, *key = texts = [entry[name] for name in ("path", *_FIELDS)]
            count: object = entry["count"]
            if not all(isinstance(text, str) for text in texts) or type(count) is not int or count < 1:
                raise ValueError(f"bad entry {entry}")
            self._known[path][tuple(key)] += count

    def new_among(self, path: str, findings: Iterable[Finding]) -> Iterator[Finding]:
        name = _from_folder(path, self._path)
        left = self._unmatched[name] = Counter(self._known.get(name))
        for finding in findings:
            if left and left[key := identity(finding)]:
                left[key] -= 1
            else:
                yield finding

    def outcome(self, arguments: Sequence[str], rules: set[str]) -> tuple[int, int]:
        """How many findings it matched, and how many of its entries this run should have found and did not."""
        matched = sum(self._known[name].total() - left.total() for name, left in self._unmatched.items())
        folder = os.path.dirname(self._path)
        scopes = tuple(os.path.join(os.path.abspath(argument), "") for argument in arguments)
        stale = 0
        for name, known in self._known.items():
            path = os.path.abspath(os.path.join(folder, unquote(name, errors="surrogatepass")))
            if name in self._unmatched or os.path.join(path, "").startswith(scopes):
                stale += sum(count for key, count in self._unmatched.get(name, known).items() if key[0] in rules)
        return matched, stale
