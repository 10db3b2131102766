"""The `colwire` command. It runs inside the module, and so has pyarrow's Parquet and object stores."""

import os
import signal
import sys

from colwire import _core


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # Or else it is ignored, as in a background job.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command([b"colwire", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
