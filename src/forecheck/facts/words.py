"""Words, for comparing what people write with names in code."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
# What makes a name longer: report2, report.pdf, 12.50. Neither 12.00 nor a full stop does.
_CONTINUES = re.compile(r"[a-z\d]|[-@][a-z\d]|\.(?!0+\b)\d|\.[a-z]{1,4}\b(?!:)")
FUNCTION_WORDS = frozenset(
    "a an the and or but if of to in on at by for from with as into about is are "
    "was were be been am it its this that "
    "these those i me my we us our you your he him his she her they them their do "
    "does did can could will would shall "
    "should may must have has had not no so then than there here what which who "
    "when where how all any each also just "
    "please up out s t ll re ve d m".split()
)
_FOREIGN_WORDS = frozenset(
    "der die das und ist nicht sie bitte den dem ein eine auf für von zu mit ich alle "
    "el la los las que por para una del "
    "al y es favor su se con le les des et vous pour est une du à au veuillez sur il "
    "di che per della gli sono um uma não "
    "os ao com het een van naar voor niet och att till på nie na się jest proszę "
    "bir ve için lütfen yang dan ke untuk "
    "de en mi mon mes meine mein dieser diese".split()
)


def split_words(text: str) -> list[str]:
    """Lower-case words, with snake_case and camelCase taken apart."""
    return [word.lower() for word in _WORD.findall(text)]


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    for suffix in ("ations", "ation", "ings", "ing", "ies", "ied", "es", "ed", "s", "e", "y"):
        if word.endswith(suffix) and len(word) - len(suffix) >= 3:
            word = word[: -len(suffix)]
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word


def stems(text: str) -> set[str]:
    """The stems of the words that carry meaning."""
    return {stem(word[:40]) for word in split_words(text) if word not in FUNCTION_WORDS}


def is_foreign(text: str) -> bool:
    """Whether this is prose in a language other than English, which the models cannot read."""
    if not text.isascii() and sum(character > "\u024f" and character.isalpha() for character in text) >= 6:
        return True
    words = re.findall(r"(?<![\w.@/-])[^\W\d_]+(?![\w@/-]|\.\w)", text.lower())
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in words)
    return len(words) >= 4 and foreign >= 2 and foreign > sum(word in FUNCTION_WORDS for word in words)


def mentions(text: str, value: str, start: int = 0) -> int:
    """Where `value` stands in `text` as a whole, and not as part of a longer name; or -1."""
    while value and (start := text.find(value, start)) >= 0:
        end = start + len(value)
        glued = _joins(text[start - 1 : start]) and _joins(value[0])
        if not glued and not (_joins(value[-1]) and _CONTINUES.match(text, end)):
            return start
        start += 1
    return -1


def _joins(character: str) -> bool:
    return character.isascii() and character.isalnum()


def share(wanted: set[str], found: set[str]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 0.0
