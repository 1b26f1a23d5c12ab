"""Train a retriever, and rank each article's sentences for each of its photos."""

from pipeline.core.devices import keep_freed_memory
from pipeline.learning.retrieval.methods import parse_retriever
from pipeline.learning.retrieval.retrieve import retrieve
from stages.common import DATA, Params, resumable_state, run


def main(params: Params, name: str) -> None:
    keep_freed_memory()
    retrieve(
        parse_retriever(params.entry("retrieve", name), f"retrieve.{name}"),
        data=DATA,
        out=DATA / "retrieve" / name,
        checkpoints=resumable_state() / "checkpoints",
        seed=params.seed,
        runtime=params.runtime,
    )


if __name__ == "__main__":
    run(main)
