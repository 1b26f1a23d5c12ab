"""Stories as Word documents and Markdown, and what is only the name of a story."""

from email.message import EmailMessage

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.story import Story
from pipeline.desk.intake import read_story
from pipeline.reading.stories.web_archives import read_web_archive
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


PLAIN = "# Bridge opens\n\nAnn Lee opened it."
PICTURE = "data:image/png;base64," + "iVBO" * 200_000


@pytest.mark.parametrize(
    "text",
    [
        f"<!-- draft 3\n\nby Bo Wu -->\n{PLAIN}",
        "<!-- a --> <!-- b -->\n---\ntitle: Bridge opens\n---\nAnn Lee <!-- not\n\nBo Wu -->opened it.",
        "<!-- a -->\nBridge opens\n\nAnn Lee opened it.",
        f"%% Bo Wu\n\nmay not be named %%\n{PLAIN}\n[//]: # (Bo Wu)",
        "{/* Bo Wu */}\n# Bridge opens\n{~~Bo Wu~>Ann Lee~~} {++opened++} it.{--Bo Wu--}{>>Bo Wu<<}",
        f'<p align="center"><img src="a.png"></p>\n\n{PLAIN}<span hidden> Bo Wu</span>',
        "# Bridge<br>opens\n\n::: lead\nAnn Lee opened it.\n:::\n\n![](a.png){width=6in}",
        f"{PLAIN}\n\n![][image1]\n\n[image1]: <{PICTURE}>",
        f"{PLAIN}\n\n![Bo Wu]({PICTURE.replace('png', 'svg+xml')})",
        f'{PLAIN}\n\n<img src="{PICTURE[:100]}' + f"\n{'iVBO' * 19}" * 9000 + '\niV==">',
        "<!-- wp:heading -->\n<h2>Bridge opens</h2><p>Ann Lee <del>Bo Wu </del>opened it.</p>",
    ],
    ids=range(11),
)
def test_comments_and_embedded_pictures_are_no_part_of_a_story(text, tmp_path):
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    for article in (text, text.encode(), tmp_path / "a.md"):
        assert read_story(article) == Story("Bridge opens", "Ann Lee opened it.")


LONG = "Zoë Ng opened the café on Monday, after a year in which the whole street had been closed for repairs."


def web_archive(charset="utf-8"):
    message = EmailMessage()
    message["From"], message["Subject"] = "<Saved by Blink>", "Café opens"
    page = f"<html><body><nav>Home</nav><article><h1>Café opens</h1><p>{LONG}</p></article></body></html>"
    message.set_content(page, "html", charset, "quoted-printable")
    message.add_related(b"pixels", "image", "png", headers=["Content-Location: https://elm.example/a.png"])
    return message


@pytest.mark.parametrize("charset", ["utf-8", "windows-1252"])
def test_a_page_saved_as_one_file_is_read_as_the_page(charset):
    content = web_archive(charset).as_bytes().replace(b"\n", b"\r\n")
    assert read_story(content) == read_story(content.decode()) == Story("Café opens", LONG)
    assert read_web_archive(content).photos == {"https://elm.example/a.png": b"pixels"}
    with pytest.raises(NewscapError, match="cut short"):
        read_story(content[: content.index(b"repairs")])


def test_an_email_is_refused_and_a_story_with_labels_is_none():
    message = web_archive()
    message["To"] = "desk@elm.example"
    with pytest.raises(NewscapError, match="is an e-mail"):
        read_story(message.as_bytes())
    assert read_story(f"Update: the café opens\n\n{LONG}") == Story("Update: the café opens", LONG)


def test_what_cannot_be_seen_does_not_split_a_name():
    assert read_story("Bridge opens\n\nAnn\xa0Sel\xadwick opened it.") == Story(
        "Bridge opens", "Ann Selwick opened it."
    )


def test_the_words_after_an_embedded_picture_are_kept():
    assert read_story(f"# Bridge opens\n\n[a]: {PICTURE}\n\nIt's open.").body == "It's open."
