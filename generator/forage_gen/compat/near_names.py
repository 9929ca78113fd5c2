"""What an unknown name of hardware may mean.

Names that look alike are often of other architectures: H100 and A100, RTX 3070 and RTX 5070. So a
suggestion mends spelling and adds missing words, but never takes another model.
"""

import re
from collections.abc import Collection, Iterable, Mapping

from forage_gen.base.suggestions import nearest
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Gpu
from forage_gen.compat.further_facts import AmdGpu

# A model such as MI300X, less its last letters but for the M of mobile chips; or another word.
_WORD = re.compile(r"(?<![a-z0-9])(?!rx|gt)([a-z]{1,2})([0-9]+)[a-ln-z]*|[a-z]+|[0-9]+")
_SIZE = re.compile(r"\b([0-9]g\.)?[0-9]{1,3} ?gb?\b|\b(h[bm]{2}|s[xm]{2})[0-9]e?\b")
_BRANDS = {Gpu: {"nvidia", "geforce", "tesla"}, AmdGpu: {"amd", "radeon", "instinct"}}
# Beside a model's number, these tell nothing of its architecture.
_SERIES = {Gpu: {"rtx", "gtx", "ti", "super"}, AmdGpu: {"xt", "xtx", "gre"}}
_EDITIONS = {
    *("laptop", "gpu", "generation", "graphics", "pcie", "sxm", "nvl", "oam"),
    *("shared", "mig", "mega", "mobile", "embedded"),
}
# Never added: one letter can be another chip (RTX 3050 A, RX 6800M), and the lines reuse numbers.
_DECISIVE = re.compile("[a-z]|grid|ryzen")


def _shortened(word: str) -> set[str]:
    return {word[:cut] + word[cut + 1 :] for cut in range(len(word) + 1)}


def _mended(word: str, known: Collection[str]) -> str:
    """The known word that is one letter away, or that has two letters swapped."""
    if word in known or len(word) < 3 or not word.isalpha():
        return word
    near = [other for other in known if other.isalpha() and _shortened(word) & _shortened(other)]
    return min(near, key=lambda it: (set(it) != set(word), -len(it), it), default=word)


def respelt(text: str, names: Iterable[str]) -> str:
    """The text with its misspelt words as `names` spell them. Its digits stay."""
    known = {word.lower(): word for word in re.findall("[A-Za-z]{3,}", " ".join([*names][::-1]))}
    return re.sub("[A-Za-z]+", lambda it: known.get(_mended(it[0].lower(), known), it[0]), text)


def _words(name: str) -> set[str]:
    found = _WORD.finditer(_SIZE.sub(" ", name.lower().replace("_", " ")))
    return {"".join(sorted(set(word[1]))) + word[2] if word[1] else word[0] for word in found}


def _unswapped(word: str, numbers: Collection[str]) -> str:
    """5090 for 5900, which no product has. The first digit is the generation, and stays."""
    alike = (it for it in sorted(numbers) if it[0] == word[0] and sorted(it) == sorted(word))
    return word if word in numbers else next(alike, word)


def near_gpus(text: str, products: Mapping[str, Gpu | AmdGpu]) -> list[tuple[object, str]]:
    """Each target that `text` may mean, with a name: an RTX 6000 is a Turing, Ada or Blackwell."""
    spelt = {name: _words(name) for name in products}
    known = _EDITIONS.union(*spelt.values(), *_BRANDS.values())
    numbers = set(re.findall("[0-9]+", " ".join(known)))
    text = re.sub(r"(?i)(?<=[0-9])o+(?![a-z])", lambda letters: "0" * len(letters[0]), text)
    words = {_unswapped(_mended(word, known), numbers) for word in _words(text)} - _EDITIONS
    numbered = any(len(word) > 1 and not word.isalpha() for word in words)
    whole: dict[object, list[str]] = {}
    fuller: dict[object, list[str]] = {}
    for name, product in products.items():
        own, vendor = spelt[name] - _EDITIONS, type(product)
        needed = words - _BRANDS[vendor] - (_SERIES[vendor] if numbered else set())
        added = own - words
        if any(_DECISIVE.fullmatch(word) or not (numbered or word.isalpha()) for word in added):
            continue
        if needed and needed <= own:
            target = product.capability if isinstance(product, Gpu) else product.gfx
            (fuller if added else whole).setdefault(target, []).append(name)
    # Without a number, one more word can be another chip: Jetson Nano, Jetson Orin Nano.
    found = whole or (fuller if numbered or len(fuller) > 1 else {})
    order = sorted(found, key=lambda target: (len(str(target)), str(target)))
    return [(target, str(nearest(text, found[target], 0))) for target in order]


def near_sm(text: str, known: Iterable[Capability]) -> str | None:
    """The SM of the same major version that `text` may mean."""
    pattern = r"(?:sm+|ms|compute|(?![0-9]{3}\w))[ _-]?([0-9][0-9.]*[a-z]?)"
    digits = match[1].replace(".", "") if (match := re.fullmatch(pattern, text.lower())) else ""
    return nearest(f"sm{digits}", [str(sm) for sm in known if digits.startswith(str(sm.major))])
