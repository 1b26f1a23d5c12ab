"""The checker: it holds any caption against a brief, whoever wrote it, and never edits it."""

from .checking import check_claims
from .claim import Claim
from .judge import Judge

__all__ = ["Claim", "Judge", "check_claims"]
