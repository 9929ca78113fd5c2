"""The lock that a plan is compared with: the one on disk, or the one in a Git commit."""

import io
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from forage_gen.base.files import read_bytes
from forage_gen.base.problems import InputError, error
from forage_gen.base.suggestions import did_you_mean
from forage_gen.base.worktree import git_output, git_paths, run_git
from forage_gen.project.lock import LOCK_FILE, LockData, parse_document, read_document


@dataclass(frozen=True)
class Baseline:
    """The project in `root` as it was last rendered, or as it is in `commit`, which `ref` names."""

    root: Path
    ref: str | None = None
    commit: str | None = None

    @property
    def file(self) -> str:
        return f"{self.ref}:{LOCK_FILE}" if self.commit else str(self.root / LOCK_FILE)

    @property
    def fix_if_damaged(self) -> str | None:
        """What to do if the lock is damaged, where that is not to restore it."""
        return "Compare with another commit." if self.commit else None

    def document(self) -> LockData | None:
        if not self.commit:
            return read_document(self.root)
        data = self.read([LOCK_FILE]).get(LOCK_FILE)
        return None if data is None else parse_document(data, self.file, self.fix_if_damaged)

    def read(self, paths: Sequence[str]) -> dict[str, bytes]:
        """Those of the files that exist."""
        if not self.commit:
            return {p: read_bytes(self.root / p) for p in paths if os.path.isfile(self.root / p)}
        wanted = "".join(f"{self.commit}:./{path}\n" for path in paths)
        printed = _git(self.root, "cat-file", "--batch", "--follow-symlinks", stdin=wanted)
        stream, found = io.BytesIO(printed), {}
        for path in paths:
            header = stream.readline().split()
            if header[-1].isdigit():
                data = stream.read(int(header[-1]) + 1)[:-1]
                if header[1] == b"blob":
                    found[path] = data
        return found

    def edited(self) -> Collection[str] | None:
        """The files that differ from the commit's. None if there is no commit to ask."""
        if not self.commit:
            return None
        options = ("-z", "--name-only", "--no-renames", "--relative")
        changed = git_paths(self.root, "diff", *options, self.commit, "--")
        new = git_paths(self.root, "ls-files", "-z", "--others", "--exclude-standard")
        return None if changed is None or new is None else changed | new


def _git_refusal(rule: str, detected: str, constraint: str, fix: str) -> InputError:
    return InputError([error(rule, "git", detected=detected, constraint=constraint, fix=fix)])


def _git(root: Path, *arguments: str, stdin: str = "") -> bytes:
    done = run_git(root, *arguments, stdin=stdin)
    if done is not None and done.returncode == 0:
        return done.stdout
    if done is None:
        detected, fix = "no git on PATH", "Install Git."
    else:
        said = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        detected, fix = f"Git says `{said}`", "Run this in a checkout that Git can read."
    constraint = "comparing with a commit needs Git and a repository"
    fix += f" Without a ref, `forage-gen diff` compares with the {LOCK_FILE} on disk."
    raise _git_refusal("git-unavailable", detected, constraint, fix)


def at_ref(root: Path, ref: str) -> Baseline:
    shallow = _git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    commit = git_output(
        root, "rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}"
    )
    if commit and commit.isalnum():
        return Baseline(root, ref, commit)
    if shallow:
        fix = (
            "This clone is shallow. Run `git fetch --unshallow` and fetch that branch, "
            "or give actions/checkout `fetch-depth: 0`."
        )
    else:
        refs = os.fsdecode(_git(root, "for-each-ref", "--format=%(refname:short)")).split()
        fix = did_you_mean(ref, refs, "Check its spelling, or run `git fetch` first.")
    constraint = "this repository has no such commit"
    raise _git_refusal("git-ref-unknown", f"the ref `{ref}`", constraint, fix)
