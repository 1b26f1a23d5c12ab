"""Stories as Word documents and Markdown, and what is only the name of a story."""

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.story import Story
from pipeline.desk.intake import read_story
from tests.photo_files import docx, run, word_story

BODY = "Ann Lee opened the café in Elmford.\n\nIt cost 2 * 3 million & more."
MARKED = "**Ann Lee** opened the *café* in [Elmford](http://a.example/b_c).\n\nIt cost 2 * 3 million & more.\n"


@pytest.mark.parametrize(
    ("text", "date"),
    [
        (f"---\ntitle: 'Café: it opens.'\ndate: 2024-05-01\ntags: [a]\n---\n{MARKED}", "2024-05-01"),
        (f'+++\ntitle = "Café: it opens."\ndate = 2024-05-01\n+++\n\n{MARKED}', "2024-05-01"),
        (f"\ufeff---\nauthor: Bo\n---\n# Café: it opens.\n![Bo Wu](a.jpg)\n\n{MARKED}".replace("\n", "\r\n"), ""),
        (f"Café: it opens.\n===\n{MARKED}", ""),
    ],
)
def test_markdown_loses_its_marks_in_a_file_and_pasted(text, date, tmp_path):
    (tmp_path / "a.md").write_bytes(text.encode("utf-16"))
    assert read_story(text) == read_story(tmp_path / "a.md") == Story("Café: it opens.", BODY, date)


def test_a_bold_first_line_is_a_headline_and_a_given_one_wins():
    assert read_story(f"**Café opens**\n\n{MARKED}") == Story("Café opens", BODY)
    assert read_story(f"# Café opens\n{MARKED}", "Mine") == Story("Mine", BODY)


def test_plain_text_keeps_its_stars_and_brackets():
    text = "1. FC Union won [sic] at 5 * 2, said @ann_lee_.\n* No mark here."
    assert read_story(text) == Story("", text)


def test_a_word_document_is_read_with_its_changes_accepted():
    assert read_story(word_story("It opens.", "Zoë came.")) == Story("It opens.", "Zoë came.")
    changed = f"<w:del><w:r><w:delText>Ann Lee</w:delText></w:r></w:del><w:ins>{run('Ruth Okafor')}</w:ins>"
    struck = "<w:r><w:rPr><w:strike/></w:rPr><w:t>, Bo Wu,</w:t></w:r>"
    content = docx(f"<w:p>{run('Bridge opens')}</w:p><w:p/><w:p>{changed}{struck}{run(' came.')}</w:p>")
    assert read_story(content) == Story("Bridge opens", "Ruth Okafor came.")


@pytest.mark.parametrize(
    ("article", "message"),
    [
        ("---\nauthor: Bo\ntitle: Café: it opens\n---\nText.", "line 3: the front matter"),
        (word_story("a", "b")[:90], "Word document is damaged"),
        (docx(" " * 2**25), "unpacks to over 16 MB"),
        (docx("<w:p/>"), "the article is empty"),
        (b"\xd0\xcf\x11\xe0 and more", "save it as .docx"),
        ("https://news.example/_a_/b\n", "not the name"),
        ('"C:\\My Stories\\the bridge.docx"', "not the name"),
        ("/home/ann/my stories/a.txt\n", "not the name"),
        ({"headline": "Bridge opens", "body": "story.txt"}, "not the name"),
    ],
    ids=range(9),
)
def test_what_is_no_story_is_refused(article, message):
    with pytest.raises(NewscapError, match=message):
        read_story(article)


def test_footnotes_shortcodes_and_an_images_caption_are_not_the_story():
    text = (
        "# Bridge opens {#top}\n\n![A](a.jpg)\n*Bo Wu waves.*\n\n[[people/lee|Ann Lee]] opened it.[^1]\n\n"
        '{{< figure src="b.jpg" caption="Bo Wu" >}}\n\n{% include ad.html %}\n\n[^1]: Says Bo Wu.\n\n*It* is long.'
    )
    assert read_story(text) == Story("Bridge opens", "Ann Lee opened it.\n\nIt is long.")


@pytest.mark.parametrize("name", ["/Users/ann/My Stories/bridge", "C:\\My Stories\\bridge", "news.example/a/bridge"])
def test_a_path_with_no_ending_and_an_address_with_no_scheme_are_refused(name):
    with pytest.raises(NewscapError, match="not the name"):
        read_story(name)
