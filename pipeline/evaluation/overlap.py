"""BLEU, ROUGE-L and CIDEr of normalised captions, by pycocoevalcap, times 100."""

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from pipeline.evaluation.scores import Scores


def _by_row(texts: list[str]) -> dict[int, list[str]]:
    return {row: [text] for row, text in enumerate(texts)}


def cider(captions: list[str], references: list[str], name: str = "cider") -> Scores:
    # Its weights are inverse document frequencies, which are all 0 otherwise.
    if len(set(references)) < 2:
        return Scores(absent={name: "needs at least two different references"})
    return Scores({name: 100 * float(Cider().compute_score(_by_row(references), _by_row(captions))[0])})


def overlap_scores(captions: list[str], references: list[str]) -> Scores:
    truth, outputs = _by_row(references), _by_row(captions)
    bleus, _ = Bleu(4).compute_score(truth, outputs, verbose=0)
    values = {f"bleu{order}": 100 * bleu for order, bleu in enumerate(bleus, start=1)}
    values["rouge_l"] = 100 * float(Rouge().compute_score(truth, outputs)[0])
    return Scores(values) | cider(captions, references)
