"""The former name of `dictionaries`."""

from .dictionaries import person_noun as person_noun
