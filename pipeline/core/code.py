"""Which files a module rests on, and a digest of what they do. DVC does not follow imports; this does."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .errors import NewscapError
from .files import digest, file_digest

ENGINE = Path(__file__).parents[1]
INSTALLED_NAME = __name__.partition(".")[0]  # `pipeline` in a clone or a project, and `newscap` once installed
_NAME = "pipeline"  # by which the stages and a project's own files import it

# Words by which code reaches what no import statement shows.
_READS_DOCSTRINGS = {"__doc__", "getdoc", "getsource", "model_json_schema"}
_READS_FILES_BESIDE_IT = {"__file__", "__package__", "__path__"}
_IMPORTS_BY_NAME = {"import_module", "iter_modules", "__import__"}

Import = tuple[int, list[str]]  # the dots of a relative import, and the dotted name's parts


@dataclass(frozen=True)
class _Source:
    """What one Python file says, whatever its comments and layout."""

    code: str  # a digest, without the docstrings
    docstrings: list[str]
    words: set[str]  # the names and attributes that it uses
    imports: list[Import]
    strings: list[str]


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


@cache
def _read(content: bytes) -> _Source:
    docstrings: list[str] = []
    strings: list[str] = []
    words: set[str] = set()
    imports: list[Import] = []

    def note(node: ast.AST) -> None:
        match node:
            case ast.Name(id=word) | ast.Attribute(attr=word):
                words.add(word)
            case ast.Constant(value=str(text)):
                strings.append(text)
            case ast.Import():
                imports.extend((0, alias.name.split(".")) for alias in node.names)
            case ast.ImportFrom():
                package = node.module.split(".") if node.module else []
                imports.extend((node.level, [*package, alias.name]) for alias in node.names)
            case ast.If(test=ast.Name(id="TYPE_CHECKING")):
                node.body = []  # it never runs

    def plain(node: object) -> object:
        """As JSON. Unlike `ast.dump`, it leaves out the empty fields that a newer Python adds."""
        if isinstance(node, list):
            docstrings.extend(each.value.value for each in node if _is_docstring(each))
            return [plain(each) for each in node if not _is_docstring(each)]
        if not isinstance(node, ast.AST):
            return ascii(node)
        note(node)
        fields = {key: plain(value) for key, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, fields]

    code = digest(plain(ast.parse(content)))
    return _Source(code, docstrings, words, imports, strings)


def _source(file: Path) -> _Source:
    try:
        return _read(file.read_bytes())
    except SyntaxError as error:
        raise NewscapError(f"{file}, line {error.lineno}, is not valid Python: {error.msg}") from None


def _follows_settings(file: Path, engine: Path) -> bool:
    """These two load the one family or backbone that the settings name, and that one is counted where it is used."""
    return file in (engine / "models" / "__init__.py", engine / "learning" / "features" / "computing.py")


def _modules_along(start: Path, parts: list[str]) -> Iterator[Path]:
    """The files that Python would run for that dotted name, whether or not they exist."""
    for part in parts:
        start /= part
        yield from (start / "__init__.py", start.with_suffix(".py"))


def _imported_by(file: Path, engine: Path) -> Iterator[Path]:
    source = _source(file)
    imports = list(source.imports)
    if source.words & _IMPORTS_BY_NAME and not _follows_settings(file, engine):
        yield from file.parent.glob("*.py")
        names = [(len(text) - len(text.lstrip(".")), text.lstrip(".").split(".")) for text in source.strings]
        imports += [(dots, parts) for dots, parts in names if all(map(str.isidentifier, parts))]
    for dots, parts in imports:
        if dots:
            start = file.parents[dots - 1]
        elif parts[0] == _NAME:
            start, parts = engine, parts[1:]
        elif (engine.parent / "dvc.yaml").is_file():
            start = engine.parent  # the stages, and a project's own modules
        else:
            continue
        found = [path for path in _modules_along(start, parts) if path.is_file()]
        # The engine's own __init__.py leads to everything, so it counts only where one of its names is imported.
        if start == engine and not found:
            yield engine / "__init__.py"
        yield from found
    for folder in file.parents:
        if folder == engine or not (folder / "__init__.py").is_file():
            break
        yield folder / "__init__.py"


def imported_files(*starts: Path, engine: Path = ENGINE) -> set[Path]:
    """Those modules, and all of the project's that they import, directly or not."""
    found: set[Path] = set()
    waiting = [start for start in starts if start.suffix == ".py"]
    while waiting:
        file = waiting.pop()
        if file not in found and file.is_file():
            found.add(file)
            waiting += _imported_by(file, engine)
    return found


def other_files(folder: Path) -> Iterator[Path]:
    """What lies beside a package's modules, such as a prompt or a word list."""
    for path in folder.glob("[!.]*"):
        if path.is_dir() and path.name != "__pycache__" and not (path / "__init__.py").exists():
            yield from other_files(path)
        elif path.is_file() and path.suffix != ".py" and not path.name.endswith("~"):
            yield path


def code_digest(*starts: Path, engine: Path = ENGINE) -> str:
    """Changes with what those files or their imports do, and not with a comment, a docstring or the layout."""
    sources = {file: _source(file) for file in imported_files(*starts, engine=engine)}
    docstrings_count = any(source.words & _READS_DOCSTRINGS for source in sources.values())
    digests = {file: digest(source.code, docstrings_count and source.docstrings) for file, source in sources.items()}
    others = [start for start in starts if start.suffix != ".py"]
    for file, source in sources.items():
        reads_files = source.words & _READS_FILES_BESIDE_IT and not _follows_settings(file, engine)
        if reads_files and file.is_relative_to(engine):
            others += other_files(file.parent)
    digests |= {file: file_digest(file) for file in others}

    def name(file: Path) -> str:
        return file.relative_to(engine).as_posix() if file.is_relative_to(engine) else file.name

    return digest(sorted((name(file), each) for file, each in digests.items()))


def stage_digest(stage: str, engine: Path = ENGINE) -> str:
    """Of the code that a stage of dvc.yaml runs, but for a family's own, which is in each model's plan."""
    backbones = (engine / "reading" / "backbones").glob("*.py") if stage == "features" else []
    return code_digest(engine.parent / "stages" / f"{stage}.py", *backbones, engine=engine)
