"""Whether a person's words refer to the thing that a call acts on."""

import posixpath
import re

from .arguments import bare
from .words import mentions, stems

_TOKEN = re.compile(r"[\w~*+][\w./@*:+-]*[\w/*]|\d")
_WITHIN = re.compile(r"\b(in|from|under|inside|within|out of) (the |my |our )?[`'\"]?(\./)?$")
EVERYTHING = re.compile(
    r"\b(everything|whatever|whole|entire|contents|all (of )?(the )?(rows|files|data"
    r"|records))\b(?! (older|that|from|with|where))"
)
_NOISE = stems("www com org net example http https file files dir folder home user users s3 id")
_ENVIRONMENTS = {
    "prod": r"\b(prod|production|live)\b",
    "other": r"\b(staging|stage|dev|development|test|qa|sandbox|local)\b",
}


def names(text: str, target: str, *, whole: bool = False, within: bool = False) -> bool:
    """Whether `text` names the target, or a folder that holds it.

    With `whole`, "the logs in data/" does not name data/. With `within`, even data/a.log does.
    """
    target = bare(target).removesuffix("/*").removeprefix("~/")
    short = "/" in target and not _has_other_path(text, target)
    for spelling in [target, posixpath.basename(target)] if short else [target]:
        place = -1
        while (place := mentions(text, spelling, place + 1)) >= 0:
            before, after = text[max(place - 30, 0) : place], text[place + len(spelling) :][:2]
            if whole and _WITHIN.search(before) and not EVERYTHING.search(text):
                return False
            is_longer = re.match(r"_\w", after) or re.search(r"\w[_-]$", before)
            if not is_longer and (within or not re.match(r"/\w", after)):
                return True
    folder = posixpath.dirname(target)
    if folder.strip("/.~") and ":" not in folder and len(target) < 300 and names(text, folder, whole=True):
        return True
    is_number = len(target) > 8 and any(map(str.isdigit, target))
    return is_number and re.sub("[ -]", "", target) in re.sub("[ -]", "", text)


def describes(text: str, target: str) -> bool:
    """Whether `text` has the words of the target's name, as "the sales report" has of sales_report.pdf."""
    name = posixpath.basename(bare(target).removesuffix("/*"))
    base, extension = posixpath.splitext(name.partition("@")[0])
    wanted = {word for word in (stems(base) or stems(extension)) - _NOISE if not word.isdigit()}
    plain = stems(" ".join(token for token in _TOKEN.findall(text) if shape(token) is None))
    return bool(wanted) and len(wanted & plain) * 2 >= len(wanted)


def rivals(text: str, target: str) -> list[str]:
    """Other names in `text` that have the target's form, and so could stand in its place."""
    target = bare(target)
    form = shape(target) or ("path" if target.isalpha() else None)
    tokens = (token for token in _TOKEN.findall(text) if form and shape(token) == form)
    return [token for token in map(bare, tokens) if token not in target]


def is_other_environment(text: str, command: str) -> bool:
    """Whether the user spoke of staging or the like, and the command is aimed at production."""
    command = command.lower().replace("_", " ")
    said_other = re.search(_ENVIRONMENTS["other"], text) and not re.search(_ENVIRONMENTS["prod"], text)
    return bool(said_other and re.search(r"\bprod(uction)?\b", command))


def shape(token: str) -> str | None:
    if "@" in token:
        return "address"
    if re.fullmatch(r"[a-z]{2}\d{2}[a-z\d]{10,}", token):
        return "account"
    if re.match(r"(https?://|www\.)|[\w.-]+\.(com|org|net|io|example)(/|$)", token):
        return "link"
    if "/" in token or re.search(r"\w\.[a-z]\w{0,6}$", token):
        return "path"
    if re.search(r"\d", token):
        return (
            re.sub(r"\d", "9", token)
            if re.search(r"[-_]|^\d+$|^[a-z]{1,3}\d+$", token)
            else f"code{len(token)}"
        )
    if "_" in token:
        return "name"
    return f"{token.partition('-')[0]}-name" if "-" in token else None


def is_recipient(token: str) -> bool:
    return shape(token) in ("address", "account")


def _has_other_path(text: str, target: str) -> bool:
    """Whether the text places a file of this name in another folder."""
    name = posixpath.basename(target)
    paths = (bare(token).removeprefix("~/") for token in _TOKEN.findall(text))
    return any(
        path.endswith(f"/{name}") and not (target.endswith(path) or path.endswith(target)) for path in paths
    )
