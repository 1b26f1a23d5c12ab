import gzip

import pytest

from pipeline.cli import app as cli
from pipeline.core.errors import NewscapError
from pipeline.language.text.normalise import paragraphs
from pipeline.reading.formats import rows
from pipeline.reading.formats.sheet import read_csv
from pipeline.reading.formats.urls import read_urls
from pipeline.scoring.outputs import read_outputs

HEADER = "headline,body,image,caption\n"
ROWS = (
    'Café opens,"One\n\n""Two""",a.jpg,Zoë smiles\n'
    "Rain,Wet,http://x.example/b.jpg,A storm\n"
    'Café opens,"One\n\n""Two""",c.jpg,Cups\n'
)
SHEET = HEADER + ROWS


def save(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def sheet(folder, content, **columns):
    return [
        (
            each.headline,
            each.body,
            [(photo.file.name if photo.file else photo.url, photo.caption) for photo in each.photos],
        )
        for each in read_csv(save(folder / "c.csv", content), columns)
    ]


@pytest.mark.parametrize(
    "variant",
    [
        SHEET,
        *(SHEET.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        SHEET.replace("\n", "\r\n").encode("utf-8-sig"),
        SHEET.replace("\n", "\r"),
        SHEET.encode("cp1252"),
        SHEET.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + SHEET.replace(",", ";"),
        "Photo desk export, with caption\n\n,,,\n" + SHEET + ",,,\n\n",
        " Headline ,BODY,Image,Caption,,\n" + ROWS,
        SHEET.replace("Rain", HEADER + "Rain"),
        SHEET.replace(
            '"One\n\n""Two"""', '"<p>One</p><figure><figcaption>Cups</figcaption></figure><p>&quot;Two&quot;</p>"'
        ),
        SHEET.replace("A storm", "<figcaption>A <b>storm</b></figcaption> (AP Photo/Li Wu)"),
    ],
)
def test_ordinary_sheets_read_the_same(tmp_path, variant):
    assert sheet(tmp_path, variant) == [
        ("Café opens", 'One\n\n"Two"', [("a.jpg", "Zoë smiles"), ("c.jpg", "Cups")]),
        ("Rain", "Wet", [("http://x.example/b.jpg", "A storm")]),
    ]


def test_other_titles_and_an_article_id_whose_text_stands_once(tmp_path):
    content = "Article ID,Story,File,caption,Split\n7,,a.jpg,One,\n7,Text,b.jpg,Two,Test\n"
    assert sheet(tmp_path, content, body="story", image="File") == [("", "Text", [("a.jpg", "One"), ("b.jpg", "Two")])]
    (article,) = read_csv(tmp_path / "c.csv", {"body": "story", "image": "File"})
    assert (article.id, [photo.split for photo in article.photos]) == ("7", ["test", "test"])


def test_a_row_with_no_body_goes_on_with_the_story_above(tmp_path):
    content = HEADER + "Bridge,Text,a.jpg,One\nBridge,,b.jpg,Two\n,NULL,c.jpg,Three\nRain,,d.jpg,Four\n"
    assert [(headline, len(photos)) for headline, _, photos in sheet(tmp_path, content)] == [("Bridge", 3), ("Rain", 1)]


def test_a_windows_sheet_is_read_with_a_word_of_warning(tmp_path, capsys):
    assert sheet(tmp_path, (HEADER + "José,CAFÉ’S,a.jpg,One\n").encode("cp1252"))[0][:2] == ("José", "CAFÉ’S")
    assert "read as windows-1252. If 'José' on line 2" in capsys.readouterr().err


def test_photo_paths_as_other_systems_write_them(tmp_path):
    (tmp_path / "p").mkdir()
    (photo := tmp_path / "p" / "e\u0301 a.jpg").touch()
    rows = "".join(
        f"Text,{image},x,http://x.example/a\n" for image in ("P\\É A.JPG", "p/é%20a.jpg", "/i/1.jpg", "//cdn.example/1")
    )
    (article,) = read_csv(save(tmp_path / "c.csv", "body,image,caption,url\n" + rows), {})
    assert all(each.file.samefile(photo) for each in article.photos[:2])
    assert [each.url for each in article.photos[2:]] == ["http://x.example/i/1.jpg", "https://cdn.example/1"]


def test_tab_separated_text_may_be_unquoted(tmp_path):
    content = 'body\timage\tcaption\n"No," he said.\ta.jpg\t"Bob" waves\n'
    assert sheet(tmp_path, content) == [("", '"No," he said.', [("a.jpg", '"Bob" waves')])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "title,text,image,caption\n",
            "line 1: the header lacks body, and has title, text, image, caption; map other",
        ),
        (SHEET + "A,b, c,d.jpg,E\n", "line 9: more cells"),
        (SHEET + 'A,"never closed,d.jpg,E\n', "line 9: a quoted cell is not closed"),
        ("body,image,caption,Caption\n", "two columns are named caption"),
        ("article_id,body,image,caption\n1,A,a,x\n1,B,b,y\n", "line 3: article '1' has another body at .*line 2"),
        ("body,image,caption,split\nA,a,x,later\n", "line 2: `split` must be"),
        (b"PK\x03\x04\x00\x00 a workbook", "is a workbook"),
    ],
)
def test_a_bad_sheet_names_the_line_and_the_cause(tmp_path, content, message):
    with pytest.raises(NewscapError, match=message):
        sheet(tmp_path, content)


A, B = "https://paper.example/a,1.html?x=1&y=2", "https://paper.example/b"
ESCAPED = A.replace("&", "&amp;")
SITEMAP = (
    '<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">'
    f"<url><image:image><image:loc>{B}.jpg</image:loc></image:image><loc>{ESCAPED}</loc></url>"
    f"<url><loc>\n {B} </loc></url></urlset>"
)


@pytest.mark.parametrize(
    "variant",
    [
        f"{A}\n{B}",
        f"\ufeff# to crawl\r\n\r\n  {A}  \r\n{B}#top\r\n{B} # again\r\n",
        f"{A}\n{B}\n".encode("utf-16"),
        f'Our stories\nurl\n"{A}"\n{B};;\n',
        f"- {A}\tfirst\n- {B}\tsecond\n",
        f"{A.replace('https://paper', 'HTTPS://Paper')}\npaper.example/b\n",
        f'date,URL\n2024-01-02,"{A}"\n2024-01-03,{B}\n',
        SITEMAP,
        "\ufeff\n" + SITEMAP.replace("&amp;", "&"),
        gzip.compress(SITEMAP.encode(), mtime=0),
        SITEMAP.encode("utf-16"),
        f"<rss><channel><link>{B}/home</link><item><link><![CDATA[{A}]]></link></item>"
        f"<item><guid>{B}</guid></item></channel></rss>",
        f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{B}">'
        f'<entry><link rel="edit" href="/e"/><link href="{ESCAPED}"/>'
        '</entry><entry><link rel="alternate" hreflang="en" href="/b"/></entry></feed>',
    ],
    ids=range(13),
)
def test_ordinary_lists_read_the_same(tmp_path, variant):
    assert [article.url for article in read_urls(save(tmp_path / "urls", variant))] == [A, B]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{A}\nsee below\n", "line 2: expected an http"),
        (f"{A}\n{A} {B}\n", "line 2: several addresses"),
        (f"{B},Rain falls\n", "line 1: cannot tell where the address ends"),
        ("<urlset>\n<url></urlset>", "line 2: not a well-formed"),
    ],
)
def test_a_bad_list_names_the_line(tmp_path, content, message):
    with pytest.raises(NewscapError, match=message):
        list(read_urls(save(tmp_path / "urls", content)))


@pytest.mark.parametrize(
    ("cell", "body"),
    [
        (r"One.\r\n\r\nIt\'s two.", "One.\n\nIt's two."),
        (r"<p>One.</p>\n<p>Saved in C:\news.</p>", "One.\n\nSaved in C:\\news."),
        ("Odu&shy;ya and Sel\xadwick and Le\u200be", "Oduya and Selwick and Lee"),
        ("[row][col size=6]One.[/col][col]Two.[/col][/row]", "One.\n\nTwo."),
        ("[dropcap]O[/dropcap]ne [su_spacer] [gallery] [ad id=2]two", "One two"),
        ("One [embed]https://v.example/1[/embed][youtube https://v.example/2]", "One"),
        (
            "He [sic] met [the mayor] at the [gallery opening] [1]",
            "He [sic] met [the mayor] at the [gallery opening] [1]",
        ),
    ],
)
def test_what_exporters_leave_in_a_body(tmp_path, cell, body):
    ((_, found, _),) = sheet(tmp_path, f'{HEADER}Head,"{cell}",a.jpg,One\n')
    assert paragraphs(found) == paragraphs(body)


@pytest.mark.parametrize(
    ("image", "photos"),
    [
        *((f"a.jpg{separator}b c.JPG", ["a.jpg", "b c.JPG"]) for separator in ("|", " | ", ",", "; ", "\n")),
        ("http://x.example/w_1,h_2/a, http://x.example/b", ["http://x.example/w_1,h_2/a", "http://x.example/b"]),
    ],
)
def test_several_photos_in_a_cell(tmp_path, image, photos):
    ((_, _, found),) = sheet(tmp_path, f'{HEADER}Head,Text,"{image}",One (Li Wu/Valley Voice)|Two\n')
    assert found == list(zip(photos, ["One", "Two"], strict=True))
    with pytest.raises(NewscapError, match=r"line 2: `image` lists several photos, but `caption`"):
        sheet(tmp_path, f'{HEADER}Head,Text,"{image}",One\n')


@pytest.mark.parametrize("image", ["Lee, Ann.jpg", "http://x.example/a.jpg,w_400/b.jpg"])
def test_a_comma_in_one_photos_name(tmp_path, image):
    assert sheet(tmp_path, f'{HEADER}Head,Text,"{image}",One | Two\n')[0][2] == [(image, "One | Two")]


def test_a_cell_past_the_limit_is_called_too_long(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(NewscapError, match="line 2: a cell is longer than 100 characters"):
        sheet(tmp_path, HEADER + 'Head,"' + "A line.\n" * 20 + '",a.jpg,One\n')


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({"a.csv": SHEET}, {"format_name": "excel"}, "^--format: should be"),
        ({"a.csv": SHEET}, {"columns": ["text=Story"]}, "^--column text: should be"),
        ({"a.csv": SHEET}, {"columns": ["body"]}, "^--column body: give a name and your title"),
        ({"a.csv": "Story,image,caption\n"}, {}, "with --column body=Story$"),
        ({"a.csv": SHEET, "b.csv": SHEET}, {}, "has several manifests"),
        ({}, {}, "^expected a .jsonl"),
    ],
)
def test_check_names_its_flags_and_no_key_of_params(tmp_path, files, flags, message):
    for name, content in files.items():
        save(tmp_path / name, content)
    with pytest.raises(NewscapError, match=message) as raised:
        cli.check(tmp_path, **flags)
    assert "corpus." not in str(raised.value)


def test_a_jsonl_file_of_captions_is_never_read_as_a_sheet(tmp_path):
    with pytest.raises(NewscapError, match="there are no captions to score"):
        read_outputs(save(tmp_path / "a.jsonl", ""))
    (output,) = read_outputs(save(tmp_path / "a.jsonl", '# run 3\n{"caption": "One", "reference": "Two"}'))
    assert output.place.endswith("line 2")
