"""``python -m src.stage ARGS`` is ``fslab ARGS`` on the code of this checkout, for DVC."""

import sys
from pathlib import Path


def run_checkout(words: list[str]) -> None:
    sys.path.insert(0, str(Path(__file__).parent))
    from fslab.cli import main

    sys.exit(main(words))


if __name__ == "__main__":
    run_checkout(sys.argv[1:])
