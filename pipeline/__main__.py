"""`python -m newscap`. In a project it runs that project's own copy of the code, as the stages do."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    is_in_project = Path("dvc.yaml").is_file() and Path("pipeline", "cli", "app.py").is_file()
    is_upgrade = sys.argv[1:2] == ["upgrade"]  # which brings the installed code into the project
    import_module(".cli.app", "pipeline" if is_in_project and not is_upgrade else __package__).main()
