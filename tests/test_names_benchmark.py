"""What the independent check of names sets aside, and what it counts as supported."""

from benchmarks.names import is_broken, is_in

CAPTION = "A. Lee at the Church at Rome, by the Hague's McAdam Hall"


def test_only_a_span_with_a_faulty_edge_is_broken():
    broken = ["Church at", "at Rome", "Adam Hall", "s McAdam", ","]
    whole = ["A. Lee", "Church at Rome", "the Hague", "McAdam Hall"]
    edges = {span: (CAPTION.index(span), CAPTION.index(span) + len(span)) for span in broken + whole}
    assert [span for span in edges if is_broken(CAPTION, *edges[span])] == broken


def test_a_name_must_stand_whole_in_the_article():
    article = "JOHN BROWN met Will Smith in Saint-Étienne."
    assert is_in("John Brown", article) and is_in("Saint Etienne", article)
    assert not is_in("John Smith", article) and not is_in("Will Smit", article)
