title: Diffs and CI
rules:
  git-unavailable: [error, "A ref was given, but there is no Git or no repository that it can read.", "Run it in a Git clone, or give no ref to compare with the forage.lock on disk."]
  git-ref-unknown: [error, "The ref names no commit in this clone.", "Check its spelling, or fetch it. A shallow clone lacks most commits."]
  lock-absent: [warning, "There is no forage.lock to compare with, so every variant counts as added.", "That is right for a new project. Run `forage-gen render` and commit the lock."]
  lock-lacks-sources: [warning, "An earlier release wrote the lock, so `diff` cannot see edits to your own files.", "Use `--against HEAD`. The next render records them."]
  ci-option-invalid: [error, "An option of `ci` has a value that cannot be used.", "Correct it; `forage-gen ci github --help` lists the options."]
  ci-too-many-jobs: [error, "The builds need more different runners than `--max-jobs` allows.", "Raise `--max-jobs`, or give several CPU levels one `--runner`."]
  ci-needs-own-runner: [warning, "No runner is given for a CPU level that GitHub's own may lack.", "Register a runner with the job's labels, or name one with `--runner LEVEL=LABEL`."]
  ci-runner-doubtful: [warning, "A standard GitHub runner may lack the disk or the CPU level for a build.", "Name a larger runner or your own, with `--runner LEVEL=LABEL`."]
  ci-job-too-long: [warning, "A job's estimated hours exceed what GitHub allows.", "Split the builds over several runs with `--shard`, or use your own runner."]
  ci-matrix-too-large: [warning, "The matrix is larger than a job's outputs may be.", "Split the builds over several runs with `--shard`."]
  ci-source-unset: [warning, "The workflow is not told where to install forage-gen from.", "Give `--install` a Git URL or a path."]
  ci-cannot-publish: [either, "`flox publish` would fail: `flox` is off (an error), or the environment is not locked.", "Turn `flox` on and render. Then run `flox activate -- true` and commit its lock."]
