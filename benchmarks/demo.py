"""Checks of a finished demo run that its table does not show: `python -m benchmarks.demo`."""

import json
from pathlib import Path
from statistics import fmean

from pipeline.core.records import split_items
from pipeline.core.tables import Table
from pipeline.language.text.annotate import ARTICLE_ANNOTATIONS, CAPTION_ANNOTATIONS
from pipeline.language.text.normalise import uncased
from pipeline.language.text.templates import passages
from pipeline.learning.retrieval.ranking import RANKING
from pipeline.reading.demo.newsroom import SCENES

DATA, RESULTS = Path("data"), Path("results")


def main() -> None:
    articles = Table(DATA / "annotate" / "articles", ARTICLE_ANNOTATIONS)
    captions = Table(DATA / "annotate" / "captions", CAPTION_ANNOTATIONS)
    ranking = Table(DATA / "retrieve" / "vse" / "ranking", RANKING)
    trained = {item.article_id for item in split_items(DATA / "split", "train")}
    training_text = uncased(" ".join(each["text"] for key in sorted(trained) for each in articles[key]["sentences"]))

    first, chance, unseen = [], [], {}
    for item in split_items(DATA / "split", "test"):
        caption = captions[item.photo_id]["caption"]["text"]
        sentences = passages(articles[item.article_id], headline=True)
        subject = next(scene.subject for scene in SCENES if scene.subject in caption)
        first.append(subject in sentences[ranking[item.photo_id]["order"][0]]["text"])
        chance.append(fmean(subject in sentence["text"] for sentence in sentences))
        if (person := " ".join(uncased(caption).split()[:2])) not in training_text:
            unseen[item.photo_id] = person

    right = {}
    for predictions in sorted(RESULTS.glob("*/test.jsonl")):
        rows = map(json.loads, predictions.read_text(encoding="utf-8").splitlines())
        right[predictions.parent.name] = sum(
            unseen[row["photo_id"]] in uncased(row["caption"]) for row in rows if row["photo_id"] in unseen
        )
    scene = {"scene_sentence_first": round(fmean(first), 3), "chance": round(fmean(chance), 3)}
    print(json.dumps({**scene, "people_unseen_in_training": len(unseen), "named_rightly": right}))


if __name__ == "__main__":
    main()
