"""Refusing a misspelt value, and suggesting the right one."""

import re
from collections.abc import Callable, Collection, Iterable

TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class BadValue(Exception):
    """Raised by a value's parser; whoever reads the file or option adds the text and its place."""

    def __init__(self, constraint: str, fix: str) -> None:
        super().__init__(constraint)
        self.constraint = constraint
        self.fix = fix


def _folded(word: str) -> str:
    import unicodedata

    # No name is this long, and comparing is quadratic.
    return unicodedata.normalize("NFKC", word[:300]).lower()


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is probably a misspelling of."""
    import difflib  # Slow to import, and only bad input needs it.

    by_folded = {_folded(choice): choice for choice in choices}
    matches = difflib.get_close_matches(_folded(word), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def did_you_mean(word: str, choices: Iterable[str], otherwise: str | None = None) -> str:
    """A sentence naming the nearest choice; failing that, `otherwise` or all the choices."""
    choices = list(choices)
    near = nearest(word, choices)
    if not near:
        return otherwise or f"Use one of: {', '.join(choices)}."
    hard_to_see = ""
    if near != word and near.lower() == word.lower():
        hard_to_see = " Letter case matters."
    elif near != word and _folded(near) == _folded(word) and not near.isascii():
        hard_to_see = " Its accents are stored in another Unicode form."
    return f"Did you mean `{near}`?{hard_to_see}"


def one_of(choices: Collection[str], what: str) -> Callable[[str], str]:
    by_lower = {choice.lower(): choice for choice in choices}

    def parse(text: str) -> str:
        if text in choices:
            return text
        if text.lower() not in by_lower:
            raise BadValue(f"there is no such {what}", did_you_mean(text, choices))
        return by_lower[text.lower()]

    return parse


def abridged(names: Iterable[str], most: int = 1) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest as it is."""
    return text[:1].upper() + text[1:]


# By pattern: its name, and what belongs in its place.
_LOOK_ALIKES = {
    "[\xa0\u2000-\u200a\u202f\u3000]": ("no-break space", "a plain one"),
    "[\xad\u200b\u200e\u200f\u2060\ufeff]": ("invisible character", None),
    r"(?<![^\s\[{,=\"'])[\u2010-\u2015\u2212](?=[\w-])": ("typographic dash", "`-` or `--`"),
    "[\uff01-\uff5e]": ("full-width character", "its ASCII form"),
}
_CURLY_QUOTES = {
    r"[\u2018\u201a\u201c-\u201e]|(?<!\w)\u2019": ("typographic quotes", "straight ones")
}


def look_alike(text: str, quotes: bool = True, where: str = "") -> str | None:
    """A sentence on a character in `text` that passes for ASCII. `quotes` counts curly quotes."""
    if text.isascii():
        return None
    for pattern, (name, plain) in (
        _LOOK_ALIKES | _CURLY_QUOTES if quotes else _LOOK_ALIKES
    ).items():
        if found := re.search(pattern, text):
            what = f"the {name}{where} (U+{ord(found[0]):04X})"
            return f"Replace {what} with {plain}." if plain else f"Remove {what}."
    return None
