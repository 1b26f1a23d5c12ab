"""newscap as a library in someone else's program."""

import ast
import subprocess
import sys

import newscap
from tests.projects import ROOT

SOURCES = [path for package in ("newscap", "pipeline") for path in sorted((ROOT / package).rglob("*.py"))]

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
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_the_public_names_are_there():
    assert [getattr(newscap, name).__name__ for name in newscap.__all__] == newscap.__all__
    assert {"Caption", "Name", "Article", "NewscapError"} <= set(newscap.__all__)
    assert issubclass(newscap.NewscapError, ValueError)


def test_no_import_changes_the_processs_global_state():
    imported = {name for path in SOURCES for name in top_level_imports(path)}
    libraries = sorted(name for name in imported if name.partition(".")[0] not in ("newscap", "pipeline"))
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for path in SOURCES]
    subprocess.run(
        [sys.executable, "-c", IMPORT_EVERYTHING, " ".join(libraries), " ".join(modules)], cwd=ROOT, check=True
    )


def test_the_engine_is_imported_only_in_the_way_that_the_wheel_renames():
    for path in SOURCES:
        plain = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Import))
        assert [alias.name for node in plain for alias in node.names if alias.name.startswith("pipeline")] == [], path
