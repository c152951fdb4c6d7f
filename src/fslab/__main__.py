import sys

if not sys.flags.safe_path:
    del sys.path[0]  # the working directory, whose modules must not shadow a library

from fslab.cli import main

sys.exit(main())
