"""The brief: what a story and a photo's facts say of people, places and dates, worked out once."""

from .briefing import Brief, make_brief
from .cast import Person
from .parsing import Sentence
from .roles import Role

__all__ = ["Brief", "Person", "Role", "Sentence", "make_brief"]
