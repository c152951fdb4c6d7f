"""``python -m src.run ARGS`` is ``fslab run ARGS``, on the code of this checkout."""

import sys

if __name__ == "__main__":
    from src.stage import run_checkout

    run_checkout(["run", *sys.argv[1:]])
