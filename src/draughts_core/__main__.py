"""``python -m draughts_core``."""

import sys

from draughts_core.cli import main

if __name__ == "__main__":
    sys.exit(main())
