"""The `gamelang` command."""

import signal
import sys

from . import _engine


def main() -> int:
    # The command sets a handler of its own, but only over the default one, so that an ignored Ctrl-C stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _engine.command(["gamelang", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
