"""The process: `forage-gen` and `python -m forage_gen`."""

import gc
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


if __name__ == "__main__":
    run()
