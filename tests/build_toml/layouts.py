"""Writing the same data in the many ways that TOML allows, with comments wherever they fit."""

import json
import re

COMMENT = re.compile(r"#\d+#[^\r\n]*")
REMARKS = ["", " a note", ' x = "y", [z] {', " it's ü\t", " universal = true  "]


def scramble(data, random):
    """`data` as the bytes of a file. Each comment is numbered, so COMMENT finds them all."""
    writer = _Writer(random)
    lines = writer.statements(data, (), ())
    random.shuffle(writer.sections)
    lines += [line for section in writer.sections for line in section]
    text = "\n".join(lines) + random.choice(["", "\n", "\n\n", "\n" + writer.comment()])
    text = text.replace("\n", random.choice(["\n", "\r\n"]))
    return (random.choice(["", "\ufeff"]) + text).encode()


class _Writer:
    def __init__(self, random):
        self.random = random
        self.sections = []
        self.count = 0
        self.chattiness = random.choice([0, 0.3, 0.9])

    def comment(self):
        self.count += 1
        return f"#{self.count}#{self.random.choice(REMARKS)}"

    def maybe_comment(self, lead=""):
        return lead + self.comment() if self.random.random() < self.chattiness else ""

    def key(self, path):
        parts = [
            self.random.choice([part, part, json.dumps(part), f"'{part}'"])
            if re.fullmatch(r"[A-Za-z0-9_-]+", part)
            else json.dumps(part, ensure_ascii=False)
            for part in path
        ]
        return self.random.choice([".", ".", " . "]).join(parts)

    def pair(self, path, value):
        return self.key(path) + self.random.choice([" = ", "=", "\t=  "]) + self.value(value)

    def lines(self, text):
        indent = self.random.choice(["", "", "  ", "\t"])
        above = [self.maybe_comment(indent) for _ in range(self.random.randrange(3))]
        return [*above, indent + text + self.maybe_comment(self.random.choice(["", "  "]))]

    def shuffled(self, table):
        return self.random.sample(list(table.items()), len(table))

    def statements(self, table, header, prefix):
        lines = []
        for name, value in self.shuffled(table):
            path = (*prefix, name)
            style = self.random.choice(["header", "header", "dotted", "inline"])
            if isinstance(value, dict) and style == "header":
                self.section(value, (*header, *path))
            elif isinstance(value, dict) and value and style == "dotted":
                lines += self.statements(value, header, path)
            else:
                lines += self.lines(self.pair(path, value))
        return lines

    def section(self, table, header):
        body = self.statements(table, header, ())
        if body or not table or self.random.random() < 0.5:
            pad = self.random.choice(["", " "])
            self.sections.append([*self.lines(f"[{pad}{self.key(header)}{pad}]"), *body])

    def inline_pairs(self, table, prefix):
        for name, value in self.shuffled(table):
            if isinstance(value, dict) and value and self.random.random() < 0.5:
                yield from self.inline_pairs(value, (*prefix, name))
            else:
                yield self.pair((*prefix, name), value)

    def gap(self):
        return self.maybe_comment(" ") + "\n  " if self.random.random() < 0.5 else ""

    def value(self, value):
        if isinstance(value, dict):
            pad = self.random.choice(["", " "])
            return "{" + pad + f",{pad}".join(self.inline_pairs(value, ())) + pad + "}"
        if isinstance(value, list):
            items = [self.gap() + self.value(item) + self.gap() for item in value]
            last = self.random.choice(["", ","]) if items else ""
            return "[" + ",".join(items) + last + self.gap() + "]"
        if isinstance(value, str) and re.fullmatch(r"[^'\"\\\n]*", value):
            quote = self.random.choice(['"', '"', "'", '"""', "'''"])
            return quote + value + quote
        return json.dumps(value)
