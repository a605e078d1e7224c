"""Turns the paths that were asked for into sources."""

import os
import re
import stat
from collections.abc import Iterator, Sequence

from ..model import Entry, Error, Source, is_url
from .ledger import Ledger
from .settings import Settings


def display_path(path: str) -> str:
    if is_url(path):
        return path
    # normpath would drop `link/..`, which need not be the working directory.
    shown = path if ".." in path else os.path.normpath(path)
    return shown.replace(os.sep, "/")


def discover(paths: Sequence[str], settings: Settings, ledger: Ledger) -> Iterator[Entry]:
    """Each entry once. Workers tell files from folders and links, since they open them anyway."""
    if len(paths) == 1:
        yield from _entries(display_path(paths[0]), settings, ledger)
        return
    seen = set()
    here = os.path.join(os.getcwd(), "").replace(os.sep, "/")
    for path in paths:
        for entry in _entries(display_path(path), settings, ledger):
            if (key := (entry if isinstance(entry, str) else entry.path).removeprefix(here)) not in seen:
                seen.add(key)
                yield entry


def _entries(path: str, settings: Settings, ledger: Ledger) -> Iterator[Entry]:
    if is_url(path):
        yield from _objects(path, settings, ledger)
        return
    try:
        is_folder = stat.S_ISDIR(os.stat(path).st_mode)
    except (OSError, ValueError) as error:
        ledger.fail(path, error)
        return
    if path != "." and settings.exclude and settings.matches(settings.exclude, path):
        ledger.skipped["excluded"] += 1
    elif is_folder:
        yield from _walk(path, settings, ledger)
    else:
        yield Source(path, path)


def _objects(url: str, settings: Settings, ledger: Ledger) -> Iterator[Source]:
    from ..formats.remote import expand, without_credentials

    if settings.fix and not (settings.output or settings.diff):
        raise Error("remote objects are not changed in place; write the fixed copies with --output")
    try:
        for source in expand(url):
            if settings.exclude and settings.matches(settings.exclude, source.path):
                ledger.skipped["excluded"] += 1
            else:
                yield source
    except Error as error:
        ledger.fail(without_credentials(url), error)


def _walk(folder: str, settings: Settings, ledger: Ledger) -> Iterator[Entry]:
    from pathlib import Path

    import rignore

    # An earlier report or copy is no input.
    outputs = {os.path.abspath(path) for path in (settings.output, settings.output_file) if path}

    def is_excluded(entry: Path) -> bool:
        if str(entry) in outputs:
            return True
        excluded = bool(settings.exclude) and settings.matches(settings.exclude, entry.as_posix())
        if excluded:
            ledger.skipped["excluded"] += 1
        return excluded

    # The library finds the .gitignore files above a folder only from an absolute path.
    top = os.path.join(os.path.abspath(folder), "")
    prefix = "" if folder == "." else folder.removesuffix("/") + "/"
    entries = rignore.walk(
        Path(top),
        ignore_hidden=False,
        read_ignore_files=False,
        require_git=_in_repository(folder),
        overrides=["!.git"],
        should_exclude_entry=is_excluded if settings.exclude or outputs else None,
    )
    found = []
    undecodable = False
    while True:
        try:
            for entry in entries:
                if inside := str(entry)[len(top) :]:
                    found.append(prefix + inside.replace(os.sep, "/"))
                    yield found[-1]
            break
        # After either error the walk goes on with the next entry.
        except OSError as error:
            ledger.fail(folder, error)
        except ValueError:
            undecodable = True
    # With a callback, the library drops such paths without an error.
    if undecodable or settings.exclude or outputs:
        for path in _undecodable_entries(prefix, set(found)):
            if not (settings.exclude and settings.matches(settings.exclude, path)):
                yield path


def _undecodable_entries(prefix: str, found: set[str]) -> Iterator[str]:
    """The library cannot return a path that is not UTF-8, so look for those beside the ones it did."""
    try:
        entries = [entry for entry in os.scandir(prefix or ".") if entry.name != ".git"]
    except OSError:
        return  # The walk has reported it.
    for entry in entries:
        path = prefix + entry.name
        missed = path not in found and re.search("[\udc80-\udcff]", path)
        if missed:
            yield path
        if entry.is_dir(follow_symlinks=False) and (missed or path in found):
            yield from _undecodable_entries(path + "/", found)


def _in_repository(folder: str) -> bool:
    """Inside a repository, .gitignore files above its top do not count. Outside one they all do."""
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return False
    return True
