"""Extraction from small pages, each written to show one kind of fault."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pipeline.core.errors import NewscapError
from pipeline.language.credits import split_credit
from pipeline.reading.extraction.article import Article, ArticleImage, extract_article
from pipeline.reading.extraction.fragments import html_to_text
from pipeline.reading.extraction.page import MAX_ATTRIBUTES, MAX_BYTES, MAX_CHILDREN, MAX_DEPTH, MAX_ELEMENTS

SITE = "https://news.example"
URL = f"{SITE}/2024/bridge"
TIMES_URL = "https://www.nytimes.com/2016/01/02/us/bridge.html"
HEADLINE = "Harbour bridge opens after ten years"
PARAGRAPHS = [
    f"The {subject} said on Monday that the harbour bridge would carry {number} thousand cars a day, "
    f"far more than the ferry that served the {subject} and the rest of the town for a century."
    for number, subject in enumerate(["mayor", "engineer", "council", "police", "union", "port"], start=2)
]
BODY = "\n\n".join(PARAGRAPHS)
CAPTION = "Ana Ruiz cuts the ribbon on the north bank."
PHOTO = ArticleImage(f"{SITE}/a.jpg", CAPTION, "")
FIGCAPTION = f"<figcaption>{CAPTION}</figcaption>"
IMG = '<img src="/a.jpg">'


def tagged(texts: list[str], attributes: str = "") -> str:
    return "".join(f"<p {attributes}>{text}</p>" for text in texts)


def page(content: str, head: str = "", after: str = "") -> bytes:
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{HEADLINE} | Daily Example</title>{head}</head>'
        f'<body><nav><a href="/">Home</a></nav><article><h1>{HEADLINE}</h1>{content}</article>{after}'
        "<footer><p>Daily Example is published by Example Newspapers, a company with offices by the harbour.</p>"
        "</footer></body></html>"
    ).encode()


def story_with(insert: str, head: str = "", after: str = "") -> Article:
    return extract_article(page(tagged(PARAGRAPHS[:2]) + insert + tagged(PARAGRAPHS[2:]), head, after), URL)


def linked_data(**fields: object) -> str:
    return f'<script type="application/ld+json">{json.dumps({"@graph": [{"@type": "NewsArticle", **fields}]})}</script>'


def teasers(count: int) -> str:
    return "".join(
        f'<div><img src="/t{n}.jpg"><h3><a href="/other/{n}">Another story, number {n}</a></h3>'
        f"<p>What happened elsewhere in the county during week {n}, told in one sentence by our reporter.</p></div>"
        for n in range(count)
    )


def test_short_article_is_extracted_whole() -> None:
    texts = ["Ana Ruiz opened the bridge on Monday.", "It took ten years.", "Crowds came to watch from both banks."]
    html = page(f"<figure>{IMG}{FIGCAPTION}</figure>{tagged(texts)}", after=f"<aside>{tagged(PARAGRAPHS)}</aside>")
    assert extract_article(html, URL) == Article(HEADLINE, "\n\n".join(texts), [PHOTO])


def test_short_article_survives_a_list_of_other_stories() -> None:
    assert extract_article(page(tagged(PARAGRAPHS[:1]), after=teasers(5)), URL) == Article(HEADLINE, PARAGRAPHS[0], [])


@pytest.mark.parametrize("name", ["article-body", "sidebar-grid article-body", "entry-content read-more"])
def test_body_in_several_containers(name: str) -> None:
    parts = (PARAGRAPHS[:1], PARAGRAPHS[1:5], PARAGRAPHS[5:])
    html = page("".join(f'<section><div class="{name}">{tagged(part)}</div></section>' for part in parts))
    assert extract_article(html, URL).body == BODY


def test_lead_set_apart_from_the_body() -> None:
    html = page(f'<div class="lead">{PARAGRAPHS[0]}</div><div class="article-body">{tagged(PARAGRAPHS[1:])}</div>')
    assert extract_article(html, URL).body == BODY


@pytest.mark.parametrize(
    "start",
    ['<p><span class="dropcap" aria-hidden="true">T</span>', '<div class="drop-cap">T</div><p>', '<p><img alt="T">'],
)
def test_drop_cap_keeps_its_letter(start: str) -> None:
    assert extract_article(page(f"{start}{PARAGRAPHS[0][1:]}</p>{tagged(PARAGRAPHS[1:])}"), URL).body == BODY


@pytest.mark.parametrize(
    "insert",
    [
        f"<p>{HEADLINE}</p>",
        "<p>Share this article on Facebook</p>",
        "<p>Advertisement</p>",
        '<p>Read more: <a href="/ferry">The last ferry sails</a></p>',
        '<p><a href="/ferry">THE LAST FERRY SAILS AT DAWN</a></p>',
        '<div class="newsletter"><p>Get the best of our journalism in your inbox on every weekday morning.</p></div>',
        '<div class="video"><p class="caption">A film of the opening, shot from the tower of the town hall.</p></div>',
        teasers(1),
        '<a href="/other"><figure><img src="/t.jpg"><figcaption>The last ferry sails</figcaption></figure></a>',
        '<img src="/pixel.jpg" width="1" height="1"><img class="avatar" src="/me.jpg"><img src="javascript:x()">',
    ],
)
def test_interruptions_are_left_out(insert: str) -> None:
    assert story_with(insert) == Article(HEADLINE, BODY, [])


def test_text_only_in_json_ld() -> None:
    image = {"@type": "ImageObject", "url": "/a.jpg", "caption": CAPTION}
    html = page("", linked_data(articleBody=tagged(PARAGRAPHS), image=image))
    assert extract_article(html, URL) == Article(HEADLINE, BODY, [PHOTO])


def test_caption_leaves_the_json_ld_text() -> None:
    head = linked_data(articleBody=BODY.replace("\n\n", f" {CAPTION}\n", 1))
    assert extract_article(page(f"<figure>{IMG}{FIGCAPTION}</figure>", head), URL) == Article(HEADLINE, BODY, [PHOTO])


@pytest.mark.parametrize("text", ["{broken", "[" * 5000, '{"@type": [1, {}], "image": 3}', "null"])
def test_bad_json_ld_is_ignored(text: str) -> None:
    assert story_with("", f'<script type="application/ld+json">{text}</script>').body == BODY


def test_headline_is_not_the_masthead() -> None:
    html = f'<title>{HEADLINE} - Daily</title><h1><a href="/">Daily</a></h1><h2>{HEADLINE}</h2>{tagged(PARAGRAPHS)}'
    assert extract_article(html.encode(), URL) == Article(HEADLINE, BODY, [])


@pytest.mark.parametrize(
    ("text", "encoding", "meta", "header"),
    [
        ("Мост открыт.", "koi8-r", "koi8-r", None),
        ("Мост открыт.", "cp1251", "iso-8859-2", "windows-1251"),
        ("“Café” opens.", "cp1252", "iso-8859-1", None),
        ("Café opens.", "utf-8", "utf-8", "no-such-charset"),
        ("Café opens.", "utf-16", "utf-8", None),
    ],
)
def test_charsets(text: str, encoding: str, meta: str, header: str | None) -> None:
    html = page(tagged([*PARAGRAPHS, text])).decode().replace("utf-8", meta).encode(encoding)
    assert extract_article(html, URL, charset=header).body == f"{BODY}\n\n{text}"


def test_control_characters_are_dropped() -> None:
    assert story_with('<p class="\x01">It\x02is <b>now</b>&#1; open.</p>').body.split("\n\n")[2] == "It is now open."


@pytest.mark.parametrize(
    ("markup", "address"),
    [
        ('<img src="data:image/gif;base64,R0lG" data-src="/a.jpg">', "/a.jpg"),
        ('<img src="/stand-in.jpg" data-lazy-src="/a.jpg" width="1" height="1">', "/a.jpg"),
        ('<img src="/s.jpg" srcset="/s.jpg 400w, /a.jpg 1600w, /huge.jpg 6000w">', "/a.jpg"),
        ('<img srcset="/w_400,c_fill/a.jpg 400w,/w_900,c_fill/a.jpg 900w">', "/w_900,c_fill/a.jpg"),
        ('<img srcset="/s.jpg, /a.jpg 2x">', "/a.jpg"),
        ("<picture>" + '<source srcset="/s.jpg 300w">' * 12 + '<source srcset="/a.jpg 900w"><img></picture>', "/a.jpg"),
        (f'<img src="/placeholder.png"><noscript>{IMG}</noscript>', "/a.jpg"),
        (f'<img src="/blurred.jpg"><noscript>{IMG}</noscript>', "/a.jpg"),
        ('<amp-img src="/a.jpg" width="16" height="9"></amp-img>', "/a.jpg"),
        ('<div style="background-image: url(/a.jpg)"></div>', "/a.jpg"),
        (f'<button class="zoom">{IMG}</button>', "/a.jpg"),
        (f'<a href="/full.jpg">{IMG}</a>', "/a.jpg"),
    ],
)
def test_photo_addresses(markup: str, address: str) -> None:
    assert story_with(f"<figure>{markup}{FIGCAPTION}</figure>").images == [ArticleImage(SITE + address, CAPTION)]


def test_figure_itemid_and_base_href() -> None:
    article = story_with(f'<figure itemid="a.jpg">{FIGCAPTION}</figure>', '<base href="//cdn.example/photos/">')
    assert article.images == [ArticleImage("https://cdn.example/photos/a.jpg", CAPTION)]


def test_each_photo_once_at_its_best_size() -> None:
    twice = f'<figure><img src="/a-300x200.jpg">{FIGCAPTION}</figure><p><img src="/a-1200x800.jpg"></p>'
    assert story_with(twice).images == [ArticleImage(f"{SITE}/a-1200x800.jpg", CAPTION)]


def test_neighbouring_photos_keep_their_own_captions() -> None:
    gallery = f'<div>{IMG}<p class="caption">{CAPTION}</p><img src="/b.jpg"><img src="/c.jpg"><p class="caption">Dusk.'
    images = story_with(f"{gallery}</p></div>").images
    assert [image.caption for image in images] == [CAPTION, "", "Dusk."]


@pytest.mark.parametrize(
    ("markup", "credit"),
    [
        (f'<div class="wp-caption">{IMG}<p class="wp-caption-text">{CAPTION} (Li Wu/AP)</p></div>', "Li Wu/AP"),
        (f'<figure>{IMG}<figcaption>{CAPTION}<span class="credit">Photo: Li Wu</span></figcaption></figure>', "Li Wu"),
        (f"<figure>{IMG}<figcaption>{CAPTION}<cite>Li Wu</cite></figcaption></figure>", "Li Wu"),
        (f"<figure><i>Image</i>{IMG}<figcaption><b>1 of 4</b>{CAPTION}<a>Hide caption</a></figure>", ""),
        (f"<figure>{IMG}</figure>{FIGCAPTION}", ""),
        (f'<div class="photo">{IMG}<p>{CAPTION}</p></div>', ""),
        (f"<p>{IMG}</p><p><em>{CAPTION}</em></p>", ""),
        (f"<p>{IMG}</p><p>{CAPTION} Photograph: Li Wu/PA</p>", "Li Wu/PA"),
        (f'<img src="/a.jpg" data-caption="{CAPTION}" data-credit="Li Wu">', "Li Wu"),
        (f'<div>{IMG}<p class="caption">{CAPTION[:20]}…</p><p class="caption">{CAPTION}</p></div>', ""),
        (f"<figure>{IMG}{FIGCAPTION}</figure><p>{CAPTION}</p>", ""),
    ],
)  # fmt: skip
def test_captions_leave_the_body(markup: str, credit: str) -> None:
    assert story_with(markup) == Article(HEADLINE, BODY, [ArticleImage(PHOTO.url, CAPTION, credit)])


def test_alt_text_and_the_next_paragraph_are_not_captions() -> None:
    assert story_with('<img src="/a.jpg" alt="A bridge">') == Article(HEADLINE, BODY, [ArticleImage(PHOTO.url)])


@pytest.mark.parametrize(
    "content",
    [
        '<div class="articleBody">{lead}</div><div class="inlineImage">'
        '<div class="enlargeThis">Enlarge This Image</div>'
        '<a href="/imagepages/1.html"><img src="{photo}"></a><h6 class="credit">Li Wu</h6>'
        '<p class="caption">{caption}</p>'
        '</div><div class="articleBody">{rest}</div>',
        '<figure><span class="visually-hidden">Photo</span><img src="/small.jpg" data-mediaviewer-src="{photo}">'
        '<figcaption><span class="caption-text">{caption}</span><span class="credit">Credit Li Wu</span></figcaption>'
        '</figure><div>{classed}</div><p class="story-print-citation">A version of this article appears in print.</p>',
        '<section name="articleBody"><div class="StoryBodyCompanionColumn">{lead}</div><figure itemid="{photo}">'
        '<figcaption><span>{caption}</span><span class="css-1"><span>Credit...</span><span>Li Wu</span></span>'
        '</figcaption></figure><div class="StoryBodyCompanionColumn">{rest}</div></section>',
    ],
    ids=["2010", "2016", "2022"],
)  # fmt: skip
def test_times_markup(content: str) -> None:
    lead, rest, classed = tagged(PARAGRAPHS[:1]), tagged(PARAGRAPHS[1:]), tagged(PARAGRAPHS, 'class="story-body-text"')
    html = page(content.format(lead=lead, rest=rest, classed=classed, photo=PHOTO.url, caption=CAPTION))
    assert extract_article(html, TIMES_URL) == Article(HEADLINE, BODY, [ArticleImage(PHOTO.url, CAPTION, "Li Wu")])


REFUSED = {
    "blank": (b" \n", "empty page"),
    "png": (b"\x89PNG\r\n<p>", "not HTML"),
    "noise": (bytes(range(256)) * 8, "not HTML"),
    "json": (b'{"error": "none"}', "not HTML"),
    "404": (f"<h1>404 - Page not found</h1>{tagged(PARAGRAPHS[:1])}".encode(), "error page"),
    "section": (f"<h1>World</h1>{teasers(8)}".encode(), "index page"),
    "summaries": (
        "".join(f'<p><a href="/{n}">Story {n} of the day</a></p><p>{PARAGRAPHS[n]}</p>' for n in range(6)).encode(),
        "index page",
    ),
    "login": (f"<h1>Sign in</h1>{tagged(PARAGRAPHS[:1])}".encode(), "login or paywall page"),
    "stub": (page(tagged([PARAGRAPHS[0], "Subscribe to continue reading."])), "login or paywall page"),
    "boxed stub": (
        page(f'{tagged(PARAGRAPHS[:1])}<div class="signup">Already a subscriber? Log in.</div>'),
        "login or paywall page",
    ),
    "headline alone": (page(""), "no article text"),
    "bytes": (b"<p>" + b" " * MAX_BYTES, "page too large"),
    "elements": (page(f"<p>{'<br>' * 99}</p>" * (MAX_ELEMENTS // 100)), "page too large"),
    "children": (page("<br>" * MAX_CHILDREN), "page too large"),
    "attributes": (page(f"<p {' '.join(f'a{n}' for n in range(MAX_ATTRIBUTES + 1))}>"), "page too large"),
    "depth": (page("<div>" * 100_000), "page nested too deeply"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_pages_without_an_article(name: str) -> None:
    html, reason = REFUSED[name]
    with pytest.raises(NewscapError, match=f"^{reason}$"):
        extract_article(html, URL)


def test_nesting_just_within_the_limit() -> None:
    content = "<div>" * (MAX_DEPTH - 6) + f"<figure>{IMG}{FIGCAPTION}</figure>{tagged(PARAGRAPHS)}"
    assert extract_article(page(content), URL) == Article(HEADLINE, BODY, [PHOTO])


def test_repeated_and_concurrent_calls_agree() -> None:
    with ThreadPoolExecutor(4) as pool:
        articles = list(pool.map(story_with, [f"<figure>{IMG}{FIGCAPTION}</figure>"] * 24))
    assert articles == [Article(HEADLINE, BODY, [PHOTO])] * 24


UNLISTED_CREDITS = [
    "Li Wu/Valley Voice",
    "Li Wu / Valley Voice",
    "Li Wu/SIPA/REX",
    "Li Wu | Valley Voice",
    "Li Wu via Fotobyra",
    "Li Wu for the Valley Courier",
    "Li Wu, The Valley Herald",
]


@pytest.mark.parametrize(
    "note", ["TOPSHOT - ", "(EDITORS NOTE: Image has been retouched) ", "EDITORS NOTE: Graphic / "]
)
def test_a_note_before_the_caption(note: str) -> None:
    assert split_credit(note + CAPTION) == (CAPTION, "")


@pytest.mark.parametrize(
    ("ending", "credit"),
    [
        (" Photograph: Li Wu/The Guardian", "Li Wu/The Guardian"),
        (" Photo by Li J. Wu", "Li J. Wu"),
        (" (AP Photo/Li Wu, File)", "AP Photo/Li Wu, File"),
        (" (Photo by Li Wu/Getty Images)", "Li Wu/Getty Images"),
        ("Credit...Li Wu for The New York Times", "Li Wu for The New York Times"),
        (" Chang W. Lee/The New York Times", "Chang W. Lee/The New York Times"),
        (" Li Wu/Agence France-Presse — Getty Images", "Li Wu/Agence France-Presse — Getty Images"),
        (" Li Wu/Getty Images", "Li Wu/Getty Images"),
        (" © Li Wu", "© Li Wu"),
        (" REUTERS/Li Wu", "REUTERS/Li Wu"),
        (" [File: Li Wu/Reuters]", "Li Wu/Reuters"),
        *((f" {form}".format(credit), credit) for form in ("{}", "({})", "[{}]") for credit in UNLISTED_CREDITS),
        (" (Valley Voice)", "Valley Voice"),
        (" Valley Voice file photo", "Valley Voice file photo"),
        (" Fotobyra/Li Wu via REUTERS ATTENTION EDITORS - SUPPLIED BY A THIRD PARTY.", "Fotobyra/Li Wu via REUTERS"),
        (" Li Wu/via REUTERS SWEDEN OUT. NO COMMERCIAL OR EDITORIAL SALES IN SWEDEN.", "Li Wu/via REUTERS"),
        (" REUTERS/Li Wu     TPX IMAGES OF THE DAY", "REUTERS/Li Wu"),
        (" (AP Photo/Li Wu) ORG XMIT: NY101", "AP Photo/Li Wu"),
        (" (Photo by Li Wu / AFP) / RESTRICTED TO EDITORIAL USE - NO MARKETING", "Li Wu / AFP"),
        (" NOTE TO USER: User agrees to the terms. (Photo by Li Wu/Getty Images)", "Li Wu/Getty Images"),
        (" PA Photo. Picture date: Monday May 6, 2024. Photo credit should read: Li Wu/PA Wire", "Li Wu/PA Wire"),
        (" Mandatory Credit: Li Wu-Imagn Images", "Li Wu-Imagn Images"),
        (" Editorial use only. No sales.", ""),
        (" (Eds: recasts the second sentence)", ""),
        (" EDITORS: Please note the spelling.", ""),
        (" ** FOR USE AS DESIRED **", ""),
        *(
            (f" ({credit})", credit)
            for credit in (
                "Li Wu/valleyvoice.com",
                "Li Wu/Special to the Voice",
                "Li Wu/staff photographer",
                "Official White House Photo by Li Wu",
                "U.S. Navy photo by Petty Officer 2nd Class Li Wu/Released",
                "April Wu/Center for Civic Life",
            )
        ),
    ],
)
def test_split_credit(ending: str, credit: str) -> None:
    assert split_credit(CAPTION + ending) == (CAPTION, credit)


@pytest.mark.parametrize(
    ("caption", "credit"),
    [
        ("Troops in the U.S.", "J.D. Wu/Getty Images"),
        ("The mayor speaks", "REUTERS/Li Wu"),
        ("FILE PHOTO: Ana Ruiz speaks.", "REUTERS/Li Wu/File Photo"),
        ("Photo: The mayor speaks.", "Li Wu/Valley Voice"),
    ],
)
def test_credit_with_no_clear_full_stop(caption: str, credit: str) -> None:
    assert split_credit(f"{caption} {credit}") == (caption, credit)


@pytest.mark.parametrize(
    "caption",
    [
        "",
        "A photograph of Lincoln",
        "He took the credit for it",
        "Smith, left, with the Reuters chief",
        "Smith works for Reuters",
        "Credit Suisse in Zurich.",
        "Columnist for The New York Times",
        "The © symbol on a page",
        "A photo by Ansel Adams hangs in the hall.",
        "Photo: The mayor opens the bridge",
        "The band plays. AC/DC",
        "A sign on the gate reads KEEP OUT",
        "The shop reported no sales.",
        "Sen. Li Wu Jr. (R)",
        "Li Wu (Labour/Co-op)",
        "Li Wu Jr. (R-New York)",
        "Shares fell at Acme Inc. (NASDAQ: ACME)",
        "The bridge in winter. (January 1963)",
        "The team poses. (Inset: Tom Ray)",
        "The winners pose. Left: Ana Ruiz / Right: Li Wu",
        "Planes wait in Texas (Dallas/Fort Worth)",
        "The pair win gold (Ana Ruiz/Li Wu).",
        "Traffic at the junction (Main Street/Elm Avenue)",
        "The squad (Premier League 2023/24)",
        "The mayor speaks. Tom Ray, Editor of The Times.",
        "A print hangs in the hall. A photo by Ansel Adams.",
        "A fan holds a sign. SOLD OUT",
        "Two winners. Ana Ruiz, Li Wu",
        "Ana Ruiz/Li Wu",
        "Ana Ruiz (left) and Li Wu (D-Calif.)",
        "The mayor on Monday. Michael Bloomberg",
        "Two  spaces,\nand a line break",
    ],
)
def test_ordinary_captions_are_unchanged(caption: str) -> None:
    assert split_credit(caption) == (caption, "")


@pytest.mark.parametrize("text", ["a < b and c > d", "AT&T", "one\ntwo\n\n three", "x<b and y>c", "?a=1&copy=2", ""])
def test_plain_text_is_unharmed(text: str) -> None:
    assert html_to_text(text) == text


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        ("<p>One &amp; <b>t</b>wo</p><div>a < b</div>", "One & two\n\na < b"),
        ("Caf&eacute;", "Café"),
        ("<script>if (a<b) x('<p>')</script><style>p {}</style><!-- <p>x</p> -->One", "One"),
        (f"<p>One</p><figure><figure>{IMG}</figure>{FIGCAPTION}</figure><p>Two</p>", "One\n\nTwo"),
        (f'One[caption id="1"]{IMG} {CAPTION}[/caption]Two', "One\n\nTwo"),
        (f'<div class="wp-caption"><div>{IMG}</div>{CAPTION}</div>One', "One"),
        ('One <a href="/x?a>b">link</a>\n\nTwo<br><br>Three', "One link\n\nTwo\n\nThree"),
    ],
)
def test_html_to_text(fragment: str, text: str) -> None:
    assert html_to_text(fragment) == text


def test_captions_module_is_light() -> None:
    check = "import sys, pipeline.language.credits; assert 'trafilatura' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(__file__).parents[1])
