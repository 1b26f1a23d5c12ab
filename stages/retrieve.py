"""Train a retriever, and rank each article's sentences for each of its photos."""

from pipeline.core.devices import keep_freed_memory
from pipeline.learning.retrieval.methods import parse_retriever
from pipeline.learning.retrieval.retrieve import retrieve
from stages.common import Params, checkpoints_folder, run
from stages.folders import DATA, live_curves


def main(params: Params, name: str) -> None:
    keep_freed_memory()
    retrieve(
        parse_retriever(params.entry("retrieve", name), f"retrieve.{name}"),
        data=DATA,
        out=DATA / "retrieve" / name,
        checkpoints=checkpoints_folder(params.fingerprint("retrieve", name)),
        seed=params.seed,
        runtime=params.runtime,
        curves=live_curves(f"retrieve.{name}"),
    )


if __name__ == "__main__":
    run(main)
