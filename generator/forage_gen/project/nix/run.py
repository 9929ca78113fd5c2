"""The one place where Nix is started, and where its errors and warnings are read."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from weakref import WeakSet

from forage_gen.base.nixlang import to_nix
from forage_gen.base.problems import InputError, Location, error

_FEATURES = ("--extra-experimental-features", "nix-command flakes")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_GRACE_SECONDS = 30


class Run(NamedTuple):
    """A finished Nix process. A negative `status` is the signal that ended it."""

    arguments: tuple[str, ...]
    status: int
    stdout: str
    stderr: str


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def pasteable(arguments: Sequence[str]) -> str:
    return shlex.join(["nix", *_FEATURES, *arguments])


def _nix_refusal(rule: str, detected: str, constraint: str, fix: str) -> InputError:
    return InputError([error(rule, "nix", detected=detected, constraint=constraint, fix=fix)])


def _no_nix(detected: str) -> InputError:
    fix = (
        "Install Nix 2.8 or later (https://nixos.org/download), or run this where there is one. "
        "`check` without `--nix` needs none, nor do the catalog's pins."
    )
    constraint = "`build`, `status`, `check --nix`, `pin add` and `pin update` run it"
    return _nix_refusal("nix-missing", detected, constraint, fix)


def require_nix(name: str = "nix") -> str:
    if program := shutil.which(name):
        return program
    raise _no_nix(f"no `{name}` on PATH")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Let Nix end its builders and remove their folders, which it cannot do if it is killed."""
    process.terminate()
    try:
        process.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:
        process.kill()


class ProcessGroup:
    """The Nix processes of several threads. Only the main thread learns of a signal."""

    def __init__(self) -> None:
        self.stopped = False
        self._processes: WeakSet[subprocess.Popen[bytes]] = WeakSet()
        self._lock = Lock()

    def add(self, process: "subprocess.Popen[bytes]") -> None:
        with self._lock:
            self._processes.add(process)
            if self.stopped:
                process.kill()

    def stop(self) -> None:
        with self._lock:
            self.stopped = True
            for process in list(self._processes):
                _stop(process)


def run_program(
    name: str,
    arguments: Sequence[str],
    on_line: Callable[[str], None] = lambda line: None,
    group: ProcessGroup | None = None,
    kept_lines: int | None = None,
) -> Run:
    """Run one of Nix's programs, passing each line of its stderr to `on_line` as it comes.

    The result has the last `kept_lines` of those, by default all.
    """
    program = require_nix(name)
    # With NIXPKGS_ALLOW_BROKEN and its like, what evaluates here would fail in a flake.
    variables = {k: v for k, v in os.environ.items() if not k.startswith("NIXPKGS_ALLOW_")}
    lines: deque[str] = deque(maxlen=kept_lines)
    with tempfile.TemporaryFile() as stdout:
        try:
            process = subprocess.Popen(
                [program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                env=variables,
            )
        except OSError as failure:
            raise _no_nix(f"{program} does not start ({failure.strerror})") from failure
        with process:
            assert process.stderr
            try:
                if group:
                    group.add(process)
                for data in process.stderr:
                    lines.append(line := without_colour(data.decode(errors="replace")))
                    on_line(line.rstrip())
            except BaseException:
                # Nix would wait for ever to write to a full pipe.
                process.stderr.close()
                _stop(process)
                raise
        stdout.seek(0)
        printed = stdout.read().decode(errors="replace")
    return Run(tuple(arguments), process.returncode, printed, "".join(lines))


def run_nix(
    arguments: Sequence[str],
    on_line: Callable[[str], None] = lambda line: None,
    group: ProcessGroup | None = None,
) -> Run:
    """Run `nix ARGUMENTS`."""
    run = run_program("nix", [*_FEATURES, *arguments], on_line, group)
    return run._replace(arguments=tuple(arguments))


def asking(file: str, question: str, **arguments: object) -> list[str]:
    """The arguments that evaluate one attribute of a function in a Nix file of this folder."""
    given = [word for name, value in arguments.items() for word in ("--arg", name, to_nix(value))]
    return ["eval", "--json", "--file", str(Path(__file__).with_name(file)), *given, question]


_LONGEST = 600
_ERROR = re.compile(r"^ *error:", re.MULTILINE)
_PLACE = re.compile(r"^ *at (.+?):([0-9]+):([0-9]+):? *$", re.MULTILINE)
# Quoted source lines, and Nix's pointers to its own options.
_NOISE = re.compile(r"^ *([0-9]*\|.*|\((use|stack trace truncated).*--show-trace.*)$", re.MULTILINE)
# Where nixpkgs' pages of advice on refused packages begin, and frames that follow the message.
_TAIL = re.compile(r"(?<=refusing to evaluate).*|\n *… .*", re.DOTALL)
_WARNING = re.compile(r"^(?:trace:|evaluation) +(?:.*?warning: )?(.+)", re.MULTILINE)
# In the words of curl, Git and ssh.
_NO_NETWORK = re.compile(
    r"(could not|couldn't) (resolve|connect)|failed to connect|unable to (look up|connect)"
    r"|timeout was reached|connection (refused|timed out)|network is unreachable",
    re.IGNORECASE,
)
_FETCHING = re.compile(r"unable to download '.*|(?<=^fatal: ).*|^ssh: .*", re.MULTILINE)
_NO_STORE = re.compile(r"cannot connect to (socket|daemon)|opening lock file|creating directory")


def _one_line(text: str) -> str:
    line = " ".join(text.split()).rstrip(".")
    return line if len(line) <= _LONGEST else line[:_LONGEST] + "…"


def _last_error(run: Run) -> str:
    return _TAIL.sub("", _ERROR.split(run.stderr)[-1])


def cause(run: Run) -> str:
    """Why Nix stopped."""
    if run.status < 0:
        name = signal.strsignal(-run.status) or f"signal {-run.status}"
        reason = ", perhaps for want of memory" if run.status == -signal.SIGKILL else ""
        return f"Nix was stopped ({name}){reason}"
    message = _one_line(_NOISE.sub("", _PLACE.sub("", _last_error(run))))
    message = message.replace(" Did you mean", ". Did you mean")
    # Nix only says that Git failed.
    if said := re.search(r"^fatal: (.+)", run.stderr, re.MULTILINE):
        message = _one_line(said[1])
    return message or f"Nix ended with status {run.status}"


def place_below(root: Path, run: Run) -> Location | None:
    """The place that Nix's error names, if it is in a file below `root`."""
    found = _PLACE.search(_last_error(run)) if run.status >= 0 else None
    if not found or not Path(found[1]).is_relative_to(root.resolve()):
        return None
    file = root / Path(found[1]).relative_to(root.resolve())
    return Location(str(file), int(found[2]), int(found[3]))


def warnings(stderr: str) -> list[str]:
    return list(dict.fromkeys(_WARNING.findall(stderr)))


def refuse_if_stranded(run: Run) -> None:
    """Raise InputError if Nix lacked the network or its store, whatever it was asked."""
    if line := next(filter(_NO_NETWORK.search, _FETCHING.findall(run.stderr)), None):
        reason = _one_line(line.removesuffix("; using cached version").split("; retry")[0])
        fix = (
            "Check the connection and any proxy, and try again. A local clone of nixpkgs needs no "
            "network: give its folder to `pin add` or to `check --nixpkgs-src`."
        )
        raise _nix_refusal("nix-offline", "Nix cannot reach the network", reason, fix)
    if run.status > 0 and _NO_STORE.match(reason := cause(run)):
        fix = "Start the Nix daemon or check your permissions, until `nix store ping` succeeds."
        raise _nix_refusal("nix-unusable", "Nix cannot use its store", reason, fix)
