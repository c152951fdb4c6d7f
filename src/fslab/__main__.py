import sys

from fslab.cli import main

sys.exit(main())
