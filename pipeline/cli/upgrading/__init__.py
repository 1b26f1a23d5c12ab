"""Bringing a project's own copy of the code to the installed version, with its owner's work intact."""
