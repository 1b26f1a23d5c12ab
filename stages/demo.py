"""Write a synthetic corpus."""

from pipeline.core.files import new_folder
from pipeline.reading.demo.newsroom import DemoSettings, write_newsroom
from stages.common import Params, run
from stages.folders import DATA


def main(params: Params, name: str) -> None:
    settings = DemoSettings.parse(params.entry("demo", name), f"demo.{name}")
    with new_folder(DATA / "demo" / name) as out:
        write_newsroom(out, settings)


if __name__ == "__main__":
    run(main)
