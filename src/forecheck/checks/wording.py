"""Text from a call or a result, made fit to show."""

from ..facts.secrets import mask


def excerpt(text: str, length: int = 200) -> str:
    """One short, printable line with secrets hidden."""
    line = " ".join(mask(text[: length * 10]).split())
    line = line if len(line) <= length else f"{line[: length - 3]}..."
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
