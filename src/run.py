"""``python -m src.run ARGS`` is ``fslab run ARGS``, on the code of this checkout."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))
    from fslab.cli import main

    sys.exit(main(["run", *sys.argv[1:]]))
