import pytest

from pipeline.core.errors import NewscapError
from stages.common import Params
from stages.validate import find_faults
from tests.corpora import article, write_corpus
from tests.projects import PRESETS, ROOT, read_yaml, write_yaml

DEMO = ROOT / "presets" / "demo.yaml"


def faults_with(tmp_path, changes, base=DEMO):
    params = read_yaml(base)
    for name, value in changes.items():
        *parents, key = name.split(".")
        section = params
        for parent in parents:
            section = section[parent]
        section[key] = value
    write_yaml(tmp_path / "params.yaml", params)
    return find_faults(Params(tmp_path / "params.yaml"))


@pytest.mark.parametrize("path", [DEMO, *PRESETS], ids=lambda path: path.name)
def test_shipped_settings_are_valid(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path / "corpus", [article(1)])
    (tmp_path / "glove.42B.300d.txt").touch()
    assert find_faults(Params(path)) == []


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        (
            "models.multimodal.learning_rat",
            0.1,
            "models.multimodal.learning_rat: no such setting; did you mean learning_rate?",
        ),
        ("models.multimodal.learning_rate", -1, "models.multimodal.learning_rate: should be greater than 0"),
        ("models.multimodal.learning_rate", float("nan"), "models.multimodal.learning_rate: should be"),
        ("models.multimodal.epochs", True, "models.multimodal.epochs: should be a valid integer"),
        ("models.multimodal.heads", 7, "models.multimodal: width (64) must be a multiple of heads (7)"),
        (
            "models.multimodal.family",
            "transfomer",
            "models.multimodal.family: there is no family transfomer; did you mean transformer?",
        ),
        ("models.multimodal.photos", [], "models.multimodal: variant multimodal needs photos"),
        (
            "models.multimodal.photos",
            ["features/imagnet"],
            "models.multimodal.photos: there is no features/imagnet; did you",
        ),
        ("models.icecap.context", "retrieve/vs", "models.icecap.context: there is no retrieve/vs; did you mean"),
        ("models.icecap.gamma", 0, "systems.icecap.insertion: a model with gamma 0 has no match layer"),
        ("models.icecap.top_sentences", 0, "models.icecap.top_sentences: should be greater than 0"),
        ("systems.biten_avg_attins.sentences", "random", "systems.biten_avg_attins.sentences: random needs"),
        ("retrieve.vse.photos", "grid", "retrieve.vse.photos: there is no grid"),
        ("vocab.vectors", "glove.txt", "vocab.vectors: there is no file glove.txt"),
        ("systems.multimodal.beam", 0, "systems.multimodal.beam: should be greater than or equal to 1"),
        ("systems.lead.beam", 5, "systems.lead.beam: no such setting"),
        ("systems.lead.model", "rule", "systems.lead.model: there is no rule; did you mean rules?"),
        ("systems.size", {"model": "rules", "rule": "lead"}, "systems.size: DVC's run cache"),
        ("systems.a b", {"model": "rules", "rule": "lead"}, "systems.a b: a name is"),
        ("systems", {}, "systems: name at least one"),
        ("features.imagenet.grid", 9, "features.imagenet: grid can be at most"),
        ("features.imagenet.weights", "none.pth", "features.imagenet.weights: there is no file none.pth"),
        ("split.val", 0.95, "split: val and test are shares"),
        ("corpus.path", "nowhere", "corpus.path: there is no folder nowhere"),
        ("annotate.model", "english", "annotate.model: cannot find"),
        ("evaluate.protocol", "lower", "evaluate.protocol: should be 'uncased', 'cased', 'icecap', 'coco' or 'tell'"),
        ("bpe", None, "bpe: expected"),
        ("sed", 1, "sed: no such section; did you mean seed?"),
        ("seed", "one", "seed: should be a whole number"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, value, message):
    fault, *others = faults_with(tmp_path, {name: value})
    assert fault.startswith(message)
    assert [other.replace("icecap_r", "icecap") for other in others] in ([], [fault])  # two systems share that model


def test_all_faults_are_told_at_once(tmp_path):
    assert len(faults_with(tmp_path, {"bpe.pieces": 1, "split.by": "photo", "runtime.workers": 0})) == 3


def test_averaged_features_must_match(tmp_path):
    changes = {"features.places.backbone": "resnet50", "corpus.path": str(write_corpus(tmp_path, [article(1)]))}
    (fault,) = faults_with(tmp_path, changes, ROOT / "presets" / "yang2020.yaml")
    assert fault.startswith("models.multimodal_both.photos: features that are averaged")


def test_yaml_as_people_write_it(tmp_path):
    path, text = tmp_path / "params.yaml", DEMO.read_text(encoding="utf-8")
    path.write_bytes(text.replace("rate: 0.005", "rate: 5e-3").replace("\n", "\r\n").encode("utf-8-sig"))
    assert Params(path).values == Params(DEMO).values
    path.write_text(text.replace("lead: {", "lead: &a {").replace("{model: rules, rule: headline}", "*a"))
    assert "systems.headline is a YAML alias of systems.lead" in find_faults(Params(path))[0]
    path.write_text("seed: 1\nseed: 2\n")
    with pytest.raises(NewscapError, match=r"(?s)not valid YAML.*line 2"):
        Params(path)


def test_attention_over_regions_needs_a_grid(tmp_path):
    faults = faults_with(tmp_path, {"features.imagenet.grid": 1, "models.multimodal.photo_keys": "grid"})
    assert [fault.split(":")[0] for fault in faults] == ["models.multimodal", "models.biten_avg", "models.icecap"]
