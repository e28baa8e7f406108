"""Whether the user asked for an effect, or agreed to it.

Rules settle what is plain: a request or a refusal that names the target, and a request for
something else. The encoder judges the rest.
"""

from .answer import Consent, consent_to
from .refusal import forbids

__all__ = ["Consent", "consent_to", "forbids"]
