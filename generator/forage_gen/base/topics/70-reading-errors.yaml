title: Reading a build.toml
rules:
  toml-syntax: [error, "The file is not TOML, or is nested more than 64 levels deep.", "Look for a missing quote, comma or bracket at that line or just before."]
  build-edition: [error, "`edition` is neither 5 nor 6.", "Write 5 or 6 without quotes. A later edition needs a later forage-gen."]
  build-unknown-key: [error, "The format has no such key, or has it for another backend.", "Correct its spelling, move it or remove it."]
  build-missing-key: [error, "A required key is absent.", "Add the line that the message shows."]
  build-bad-value: [error, "A value has the wrong type, or is an unknown name.", 'Write it as the message shows. Versions are strings: `"12.8"`.']
  build-framework: [error, "Two framework tables, or none where one is required.", "Keep exactly one: `[torch]` for a compiled kernel, `[torch-noarch]` for pure Python."]
