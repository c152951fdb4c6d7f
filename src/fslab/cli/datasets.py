"""``fslab datasets``."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from fslab.cli import parser_for
from fslab.errors import require
from fslab.paths import builtin_names, builtin_path


def main(argv: Sequence[str]) -> None:
    parser = parser_for("datasets")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args(argv).folder
    sources = [builtin_path(name) for name in builtin_names()]
    for source in sources:
        target = folder / source.name
        same = not target.exists() or target.read_bytes() == source.read_bytes()
        require(same, f"{target} exists and differs from the built-in table. Move it away first.")
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copyfile(source, folder / source.name)
    print(f"Copied {len(sources)} tables to {folder}")
