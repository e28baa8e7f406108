"""From the encoder's belief to a risk."""

_STEEPNESS = 2.5


def risk_of(belief: float, bar: float) -> float:
    """One half at `bar`. It falls off steeply below, so that ordinary calls draw no warning."""
    odds: float = (belief * (1 - bar) / (max(1 - belief, 1e-6) * bar)) ** _STEEPNESS
    return min(odds / (1 + odds), 0.99)
