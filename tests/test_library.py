"""newscap as a library in someone else's program."""

import ast
import re
import subprocess
import sys
from collections import Counter

import pipeline as newscap
from tests.projects import ROOT

SOURCES = sorted((ROOT / "pipeline").rglob("*.py"))

IMPORT_EVERYTHING = """
import gc, importlib, logging, os, signal, sys, warnings
from PIL import Image, ImageFile, PngImagePlugin

def state():
    Image.init()
    pillow = Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES, PngImagePlugin.MAX_TEXT_CHUNK, set(Image.OPEN)
    signals = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    logs = logging.root.level, list(logging.root.handlers)
    return dict(os.environ), list(sys.path), list(warnings.filters), gc.get_freeze_count(), pillow, signals, logs

libraries, modules = (names.split() for names in sys.argv[1:])
for name in libraries:  # what they change is not ours to answer for
    importlib.import_module(name)
before = state()
for name in modules:
    importlib.import_module(name)
    assert state() == before, name
"""


def top_level_imports(path):
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_the_public_names_are_there():
    assert [getattr(newscap, name).__name__ for name in newscap.__all__] == newscap.__all__
    assert {"Caption", "Name", "Article", "NewscapError"} <= set(newscap.__all__)
    assert issubclass(newscap.NewscapError, ValueError)


def test_no_import_changes_the_processs_global_state():
    libraries = sorted({name for path in SOURCES for name in top_level_imports(path)})
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for path in SOURCES]
    subprocess.run(
        [sys.executable, "-c", IMPORT_EVERYTHING, " ".join(libraries), " ".join(modules)], cwd=ROOT, check=True
    )


def test_the_package_imports_itself_only_relatively():
    """It is `pipeline` in a project and `newscap` once installed."""
    by_name = re.compile(r"^ *(from|import) (pipeline|newscap)\b", re.MULTILINE)
    assert [path for path in SOURCES if by_name.search(path.read_text(encoding="utf-8"))] == []


def test_no_two_modules_share_a_name_for_different_things():
    names = Counter(path.parent.name if path.stem == "__init__" else path.stem for path in SOURCES)
    same_job_in_each_room = {"settings", "model", "network"}
    assert {name for name, count in names.items() if count > 1} <= same_job_in_each_room
