title: Checking a build.toml
rules:
  no-backend: [error, "The file has no backend, so there is nothing to build or to migrate.", "List one in `general.backends`. Before v3, add a kernel table or set `universal`."]
  backend-unlisted: [warning, "A kernel's backend is not in `backends`, so it is never built.", "Add it to `general.backends`, or remove the kernel."]
  backend-repeated: [warning, "A backend is listed twice.", "Remove the repeat."]
  bounds-empty: [either, "A minver is above its maxver. An error if no backend is left.", "Swap the two, or remove one."]
  version-form: [warning, 'A version is not `X.Y`. Upstream''s Nix builder takes `maxver = "13"` to exclude CUDA 13.0; forage-gen reads it as 13.0.', 'Write it as `"X.Y"`.']
  capability-unknown: [warning, 'An entry of `cuda-capabilities` is no GPU, such as `"11.8"`.', "Write it like `8.0`, `9.0a` or `12.0+PTX`, or remove it."]
  framework-mismatch: [either, "Kernel tables without `[torch]` or `[tvm-ffi]`, `[torch]` without kernel tables from v4 on, Rust without `[tvm-ffi]`, or MLX beyond Metal. An error if it cannot build.", "Use `[torch]` for C++, `[tvm-ffi]` for Rust, and `[torch-noarch]` for pure Python."]
  tileiras-too-old: [error, "`tileiras-minver` is below 13.2.", 'Write `"13.2"` or later.']
  python-depends: [either, "A name outside upstream's allow-list. An error if a build would use it, but a backend's name in the general list, and any name for `tpu`, is a warning.", "Move it to the table that allows it, or remove it and have users install it."]
  spelling-retired: [warning, "A name or dependency that today's upstream tools refuse.", "Run `forage-gen migrate --to 4` or later, or rename it by hand."]
