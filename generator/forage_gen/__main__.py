"""The process: `forage-gen` and `python -m forage_gen`."""

import atexit
import gc
import os
import signal


def _leave(number: int, frame: object) -> None:
    """Unwind as Ctrl-C does, which stops Nix and removes temporary files."""
    raise SystemExit(128 + number)


def run() -> None:
    # Nearly all that a command allocates lives until it ends, so looking for garbage is wasted.
    gc.set_threshold(500_000)
    for name in ("SIGTERM", "SIGHUP"):
        # nohup has SIGHUP ignored, and Windows lacks it.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _leave)
    from forage_gen.cli.app import main

    try:
        main()
    finally:
        gc.freeze()


def script() -> None:
    """The installed program. After all else that runs at an exit, it leaves without the freeing
    of every module, which takes as long as writing a small project.
    """
    status = None
    atexit.register(lambda: os._exit(status) if isinstance(status, int) else None)
    try:
        run()
    except SystemExit as leaving:
        status = leaving.code
        raise


if __name__ == "__main__":
    run()
