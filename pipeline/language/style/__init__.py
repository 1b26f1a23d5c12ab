"""Style is data: how a desk writes dates, places, credits and file photos. Each .toml file here is one style."""

from .house import STYLES, Style

__all__ = ["STYLES", "Style"]
