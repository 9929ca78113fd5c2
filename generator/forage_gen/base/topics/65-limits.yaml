title: Oversized input and pasted text
rules:
  file-too-large: [error, "A file is beyond a limit: 4 MiB (more for an inventory or a generated file), 200,000 keys and values with aliases expanded, or 100,000 machines.", "Check that this is the file you meant, or split it."]
  text-look-alike: [warning, "A value holds a no-break space, a curly quote or another character that only looks like ASCII.", 'Retype it. If it is meant, write it as an escape, such as `"\u00a0"`.']
