"""Benchmark inputs, built on first use from public data."""

import random
import tarfile
import unicodedata
from collections.abc import Callable
from pathlib import Path

MB = 1 << 20
SCRIPTS = {
    "Cyrillic": "rus ukr bul srp_cyrl bel",
    "CJK": "cmn_hans cmn_hant jpn kor",
    "Persian": "pes_1 pes_2",
    "Indic": "hin ben tam mal sin mar",
    "all NFD": "kor vie fra ell_monotonic ces",
}


class Inputs:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data = data
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (self.folder / name).exists():
            make(self.folder / name)
        return Path(name)

    def tree(self) -> Path:
        def unpack(path: Path) -> None:
            with tarfile.open(self.data / "repository/tldr-pages.tar.xz") as archive:
                archive.extractall(path, filter="data")

        return self.made("tldr", unpack)

    def ten_files(self) -> list[Path]:
        pages = sorted((self.folder / self.tree()).rglob("*.md"))
        return [page.relative_to(self.folder) for page in random.Random(0).sample(pages, 10)]

    def _prose(self, script: str, size: int) -> bytes:
        text = "".join((self.data / f"udhr/{key}.txt").read_text("utf-8") for key in SCRIPTS[script].split())
        data = (unicodedata.normalize("NFD", text) if script == "all NFD" else text).encode()
        return data * (size // len(data))

    def prose(self, script: str, files: int) -> Path:
        """Files of 1 MB, since disarm skips any over 2 MiB."""

        def write(path: Path) -> None:
            path.mkdir()
            for number in range(files):
                (path / f"{number}.txt").write_bytes(self._prose(script, MB))

        return self.made(f"{script}-{files}", write)

    def huge_text(self) -> Path:
        def write(path: Path) -> None:
            block = b"".join(self._prose(script, MB) for script in ("Cyrillic", "CJK", "Persian"))
            with path.open("wb") as file:
                while file.tell() < 2000 * MB:
                    file.write(block + "one fault: cafe\u0301\n".encode())

        return self.made("huge.txt", write)
