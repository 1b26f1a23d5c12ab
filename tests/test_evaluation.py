import math
import os
import shutil
import sys
import time
from contextlib import suppress

import psutil
import pytest

from pipeline.core.records import Item, shuffle_photos
from pipeline.language.names.finding import FoundName, find_names
from pipeline.language.text.normalise import uncased
from pipeline.scoring import java
from pipeline.scoring.java import JavaTool, JavaToolError
from pipeline.scoring.name_scores import coverage, coverage_share, name_scores, template_of
from pipeline.scoring.protocols import normalise
from pipeline.scoring.text_metrics import Pairs, normalised, score_pairs
from tests.test_annotate import annotated

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="no Java")
REFERENCES = ["a b c d e", "f g h i j"]


def overlap_scores(captions, references):
    nameless = [set()] * len(captions)
    return score_pairs(Pairs(captions, [[text] for text in references]), nameless, nameless)[0]


def test_overlap_scores_of_cases_worked_by_hand():
    perfect = overlap_scores(REFERENCES, REFERENCES).values
    assert perfect == pytest.approx({**dict.fromkeys(perfect, 100), "cider": 1000})
    half = overlap_scores([REFERENCES[0], ""], REFERENCES).values
    assert (half["cider"], half["rouge_l"], half["bleu1"]) == pytest.approx((500, 50, 100 * math.exp(-1)))


@pytest.mark.parametrize("references", [["a b"], ["", ""], ["a b", "a b"]])
def test_cider_is_absent_where_it_is_undefined(references):
    scores = overlap_scores(references, references)
    assert "cider" not in scores.values and "two different references" in scores.absent["cider"]


def test_plain_protocols():
    assert normalise(["É's\r|||x", ""], "uncased", 1) == ["e s x", ""]
    assert normalise(["É's\r|||x", ""], "cased", 1) == ["E s x", ""]


@needs_java
def test_the_coco_protocol_shifts_no_row():
    texts = ["", "One\rtwo\u2028three\vfour\f!", "Zoë's ||| dog.", "", ""]
    assert normalise(texts, "coco", 1) == ["", "one two three four", "zoë 's dog", "", ""]


@needs_java
def test_meteor_survives_empty_and_foreign_captions():
    pairs = [["a dog runs", ["a dog runs"]], ["", ["a cat sits"]], ["東京 москва", ["東京 москва"]]]
    with JavaTool("meteor", 5) as meteor:
        score, perfect = meteor.ask([pairs, pairs[:1]])
        assert 0.5 < score < 0.9  # two are perfect and one is empty
        assert perfect == pytest.approx(1)


@pytest.fixture
def fake_java(tmp_path, monkeypatch):
    if os.name == "nt":
        pytest.skip("Windows does not run a script as `java`")

    def install(code):
        (tmp_path / "java").write_text(f"#!{sys.executable}\n{code}")
        (tmp_path / "java").chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    return install


def test_without_java_the_reason_is_given(fake_java):
    with JavaTool("meteor", 1) as meteor, pytest.raises(JavaToolError, match="needs Java"):
        meteor.ask([[["a", ["a"]]]])


def test_a_crashed_java_does_not_hang(fake_java):
    fake_java("raise SystemExit(1)")
    with JavaTool("meteor", 1) as meteor, pytest.raises(JavaToolError, match="failed in Java"):
        meteor.ask([[["a", ["a"]]]])


def test_a_hung_java_is_ended(fake_java, tmp_path):
    fake_java(f"import os, time\nopen({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))\ntime.sleep(600)")
    with JavaTool("meteor", 0.01) as meteor, pytest.raises(JavaToolError, match="no answer"):
        for _ in range(600):  # until it has started
            if (tmp_path / "pid").exists():
                break
            time.sleep(0.1)
        meteor.ask([[["a", ["a"]]]])
    pid = int((tmp_path / "pid").read_text())
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        psutil.wait_procs([process], timeout=2)
        assert process.status() == psutil.STATUS_ZOMBIE


def test_spice_without_corenlp_starts_nothing(fake_java, tmp_path, monkeypatch):
    fake_java("")
    monkeypatch.setattr(java.corenlp, "SPICEDIR", str(tmp_path))
    monkeypatch.setattr(java.subprocess, "Popen", None)
    with JavaTool("spice", 1) as spice, pytest.raises(JavaToolError, match="needs Stanford CoreNLP"):
        spice.ask([[["a", ["a"]]]])


def test_names_are_found_whatever_the_captions_case():
    article = annotated("On Monday, José Mourinho flew to New York. He likes the new stadium.")
    captions = ["José Mourinho's day in New York.", "jose mourinho s day in new york", "JOSÉ MOURINHO IN NEW YORK", ""]
    found = find_names([(caption, article) for caption in captions], {}, "en_core_web_md")
    people_and_places = [[uncased(name.text) for name in names if name.label != "DATE"] for names in found]
    assert people_and_places == [["jose mourinho", "new york"]] * 3 + [[]]


def test_listed_names_stay_apart():
    article = annotated("He toured Paris in May. Later he saw Berlin and then Madrid.")
    (names,) = find_names([("Paris, Berlin, Madrid.", article)], {}, "en_core_web_md")
    assert [name.text for name in names] == ["Paris", "Berlin", "Madrid"]


def test_an_unfilled_placeholder_is_no_name():
    article = annotated("He joined GPE in New York.")
    assert find_names([("<GPE> <PERSON>", article)], {}, "en_core_web_md") == [[]]
    assert len(normalised(["<WORK_OF_ART>"], [["of"]], "uncased", 1).captions[0].split()) == 1


def test_the_s_of_an_abbreviation_is_no_possessive():
    ((name,),) = find_names([("he flew to the u s", annotated("It rained."))], {"u": "U"}, "en_core_web_md")
    assert name.text == "u s"


def test_a_template_has_each_names_type():
    names = [FoundName("Ann Lee", "PERSON"), FoundName("Lee", "WORK_OF_ART")]
    assert template_of("Ann Lee's “Lee”, in <GPE>", names) == "PERSON s WORKOFART in GPE"


def test_name_scores_of_a_case_worked_by_hand():
    found, wanted = [{"ann lee", "bob"}, {"annabel"}, {"carl"}], [{"ann lee", "rome"}, {"anna"}, set()]
    assert name_scores(found, wanted).values == pytest.approx(
        {"entity_precision": 100 / 4, "entity_recall": 100 / 3, "entity_f1": 200 / 7}
    )
    shares = list(map(coverage_share, ["ann lee and bob in rome", "annabel smiles", "carl"], wanted))
    assert coverage(shares).values == {"coverage_ne": 50}


def test_undefined_name_scores_are_absent():
    silent = name_scores([set()], [{"ann"}])
    assert list(silent.absent) == ["entity_precision"] and silent.values["entity_f1"] == 0
    assert (name_scores([{"x"}], [set()]) | coverage([None])).values == {}


def test_shuffling_shows_every_photo_once_and_never_to_its_own_caption():
    items = [Item(f"p{number}", "a", f"p{number}") for number in range(50)]
    shuffled = shuffle_photos(items, seed=1)
    assert [item.photo_id for item in shuffled] == [item.photo_id for item in items]
    assert {item.shown_id for item in shuffled} == {item.photo_id for item in items}
    assert all(item.shown_id != item.photo_id for item in shuffled)
