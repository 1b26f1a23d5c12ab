"""`python -m newscap`. In a project it runs that project's own copy of the code, as the stages do."""

from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    is_in_project = Path("dvc.yaml").is_file() and Path("pipeline", "cli", "app.py").is_file()
    import_module(".cli.app", "pipeline" if is_in_project else __package__).main()
