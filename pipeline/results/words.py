"""What the report says in words: its answer, each system, and each term."""

from typing import Any

from .labels import p_value

TERMS = {
    "cider": "The main score. It counts the phrases that a caption shares with the reference, and rare ones such as "
    "names count most. The most is 1,000; on GoodNews, published models reach 13 to 95.",
    "val_cider": "CIDEr on the validation photos, by which settings are chosen. Other scores are on the test photos.",
    "bleu4": "How many of a caption's runs of one to four words the reference has, from 0 to 100.",
    "meteor": "Words shared with the reference, counting stems and synonyms, from 0 to 100.",
    "rouge_l": "The longest sequence of words shared with the reference, in order, from 0 to 100.",
    "spice": "Objects, attributes and relations shared with the reference, from 0 to 100.",
    "entity_f1": "How well a caption's names, dates and numbers match the reference's, from 0 to 100.",
}
# Each one's title and meaning.
DIAGNOSTICS = {
    "cider": ("CIDEr", "As above."),
    "shuffled_cider": (
        "CIDEr, photos shuffled",
        "Each article is shown another photo. A system that looks at the photo loses by it.",
    ),
    "shuffle_cost": (
        "Lost by shuffling",
        "The difference between those two, with its 95% interval. If that includes 0, the photo is not shown to help.",
    ),
    "unseen_cider": ("CIDEr, unseen articles", "Only on photos whose article shares no text or photo with training."),
    "template_cider": ("Template CIDEr", "A name counts by its type alone, so this scores the words around names."),
    "own_photo": (
        "Own photo, %",
        "Of the pairs of photos in one article, those whose captions fit their own references better than when "
        "swapped. 50 is chance.",
    ),
    "image_text_score": (
        "Image-text score",
        "How well a caption fits its photo, by an image-text model and with no reference, as in CLIPScore.",
    ),
    "names_per_caption": ("Names per caption", "How many different names a caption has."),
    "wrong_person": (
        "Wrong person, %",
        "Captions that name a person whom the reference does not. Lower is better. A tagger says which names are "
        "people's, and the few that it misses are not counted.",
    ),
    "unsupported_names": ("Unsupported names, %", "Names that the article does not contain. Lower is better."),
    "coverage_ne": ("Coverage_NE", "The percent of a reference's names whose words are in the caption."),
}
HEADLINE_IS_FIRST = "The headline counts as sentence 1, unless vocab.headline is false."
NAME_TYPES = {
    "PERSON": "People",
    "NORP": "Nationalities and faiths",
    "FAC": "Buildings and roads",
    "ORG": "Organisations",
    "GPE": "Countries and towns",
    "LOC": "Other places",
    "PRODUCT": "Products",
    "EVENT": "Events",
    "WORK_OF_ART": "Titles of works",
    "LAW": "Laws",
    "LANGUAGE": "Languages",
    "DATE": "Dates",
    "TIME": "Times",
    "PERCENT": "Percentages",
    "MONEY": "Sums of money",
    "QUANTITY": "Quantities",
    "ORDINAL": "Ordinals",
    "CARDINAL": "Numbers",
}

_FAMILIES = {
    "rules": "A rule that learns nothing.",
    "transformer": "Yang and Okazaki's Transformer, trained from scratch.",
    "icecap": "ICECAP: it reads chosen sentences word by word, writes a template and fills in their names.",
    "biten": "Biten et al.'s LSTM: it attends to the photo and to whole sentences, and writes a template.",
    "ramisa": "Ramisa et al.'s LSTM: it starts from the photo and the article, and writes a template.",
    "image_lstm": "An LSTM that writes a template from the photo alone.",
    "lstm_bpe": "An LSTM that spells out names itself, from the photo and the article's mean word vector.",
    "pretrained": "A pretrained language model, tuned on this corpus.",
    "vlm": "A pretrained vision-language model, which reads the photo's pixels and the article.",
    "ready": "The captioner that needs no training, built from public models.",
}
# What a setting of a model or of a system means, where it has this value.
_SETTINGS: dict[tuple[str, object], str] = {
    ("rule", "lead"): "It copies the article's first sentence.",
    ("rule", "headline"): "It copies the headline.",
    ("variant", "multimodal"): "It reads the article and the photo.",
    ("variant", "text"): "It reads the article, and not the photo.",
    ("variant", "image"): "It sees the photo, and not the article.",
    ("copy_head", True): "It has a head that copies from the article, which is not in their paper.",
    ("variant", "sat"): "It is Show, Attend and Tell.",
    ("variant", "att2in2"): "It is Att2in2.",
    ("variant", "topdown"): "It is TopDown.",
    ("sentence_vectors", "avg"): "A sentence is the mean of its word vectors.",
    ("sentence_vectors", "wavg"): "A sentence is a weighted mean of its word vectors.",
    ("sentence_vectors", "sif"): "A sentence is a weighted mean of its word vectors, less what all have in common.",
    ("serial_numbers", False): "Names are not numbered (ICECAP-S).",
    ("global_article", False): "It has no summary of the whole article (ICECAP-G).",
    ("gamma", 0): "It has no layer that matches names (ICECAP-M).",
    ("epochs", 0): "It is not tuned on this corpus.",
    ("insertion", "ctxins"): "Names come from the sentences most like the template.",
    ("insertion", "attins"): "Names come from the sentences that it attended to.",
    ("insertion", "wattins"): "Names are those that it attended to.",
    ("sentences", "random"): "Its sentences are chosen at random.",
    ("sentences", "first"): "Its sentences are the article's first.",
    ("grounded", True): "It may write no name that the article lacks.",
    ("shuffle_photos", True): "It is shown another test photo, as a control.",
}


def describe(result: dict[str, Any]) -> str:
    """A system, from the settings saved with its scores. Older results lack their model's."""
    system, model = result["system"], result.get("model", {})
    if "model" not in system:
        return f"An outside system, whose captions are in {system['file']}. {system['description']}".strip()
    settings = model | system
    opening = _FAMILIES.get(model.get("family"), f"The model {system['model']}.")
    details = [text for (key, value), text in _SETTINGS.items() if settings.get(key) == value]
    if settings.get("sentences") == "retrieved" and str(settings.get("context")).startswith("retrieve/"):
        details.append("A retriever chooses its sentences for the photo.")
    if system.get("repeats", 1) > 1:
        details.append(f"Its scores are the mean of {system['repeats']} decodings with the same weights.")
    return " ".join([opening, *details])


def why_not_shuffled(result: dict[str, Any]) -> str | None:
    """What stands in place of a system's scores with shuffled photos, if it was never decoded so."""
    if "shuffled_cider" in result["scores"] or "shuffled_cider" in result["absent"]:
        return None
    if "model" not in result["system"]:
        return "ran elsewhere"
    return "always shuffled" if result["system"].get("shuffle_photos") else "sees no photo"


def answer(report: dict[str, Any]) -> list[str]:
    """Which system is best and by how much, in one sentence; then the sentences that qualify it."""
    if not (best := report.get("best")):
        return ["No system has a CIDEr on these test photos.", "The notes under the table say why."]
    name, test = best["system"], best.get("lead")
    score = report["systems"][name]["scores"]["cider"]
    if len(report["systems"]) == 1:
        return [f"{name} scores a CIDEr of {score:.1f}.", "It is the only system, so nothing is compared."]
    if not test:
        return [f"{name} has the highest CIDEr, {score:.1f}.", "One test article is too few to say how sure that is."]
    (low, high), p = test["interval"], p_value(test)
    is_clear = low > 0 and test["p"] < 0.05
    sentences = [
        f"{name} is best, with a CIDEr of {score:.1f}."
        if is_clear
        else f"{name} has the highest CIDEr, {score:.1f}, but is not clearly better than {best['next']}.",
        f"It leads {best['next']} by {test['difference']:.1f} (95% interval {low:.1f} to {high:.1f}, "
        f"p {p.replace('<', '< ') if '<' in p else f'= {p}'}).",
    ]
    on_val = max(report["systems"], key=lambda each: report["systems"][each]["scores"].get("val_cider", 0))
    if on_val != name and "val_cider" in report["systems"][name]["scores"]:
        sentences.append(f"On the validation photos, {on_val} is first.")
    return [*sentences, "This is one run, and another training seed may change the order."]
