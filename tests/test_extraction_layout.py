"""Pages whose class names say nothing, or mislead, so that only their layout tells the story from the rest."""

import pytest

from benchmarks.extraction_scores import score
from pipeline.reading.extraction.article import Article, ArticleImage, extract_article
from tests.test_extraction import (
    BODY,
    CAPTION,
    FIGCAPTION,
    HEADLINE,
    IMG,
    PARAGRAPHS,
    PHOTO,
    SITE,
    URL,
    linked_data,
    page,
    story_with,
    tagged,
)

FIGURE = f"<figure>{IMG}{FIGCAPTION}</figure>"
H1 = f"<h1>{HEADLINE}</h1>"
SHORT = tagged(PARAGRAPHS[:2])
SHORT_STORY = Article(HEADLINE, "\n\n".join(PARAGRAPHS[:2]), [PHOTO])
OTHER_TEXTS = [
    f"Growers near Kilmory expect {number} tonnes of apples this autumn, said Priya Nair, who buys for three juice "
    "makers and has never seen the trees so heavy."
    for number in range(20, 28)
]
OTHER = f'<figure><img src="/o.jpg"><figcaption>Priya Nair picks apples.</figcaption></figure>{tagged(OTHER_TEXTS)}'
OTHER_LINK = '<a href="/2024/apples">A record year for apples</a>'
SHARE_LINKS = '<a href="https://social.example/sharer?u=1">Post it</a> <a href="#">Copy link</a>'


def bare(content, head=""):
    """With no <article>, and no class that names the story."""
    return extract_article(f"<title>{HEADLINE}</title>{head}<body>{content}".encode(), URL)


@pytest.mark.parametrize(
    "markup",
    [
        f'<figure class="fig--has-shares share-enabled">{IMG}{FIGCAPTION}</figure>',
        f'<figure><img src="/a.jpg" class="js-needInitShare">{FIGCAPTION}</figure>',
        f'<figure><div class="share-wrap">{IMG}<ul><li>Tweet</li><li>Email</li></ul></div>{FIGCAPTION}</figure>',
        f'<div class="share-image">{IMG}<div class="x1">{CAPTION}</div><div class="x2">{SHARE_LINKS}</div></div>',
        f'<div class="x1">{IMG}<div class="share-bar">Pass it on</div><div class="x2">{CAPTION}</div></div>',
        f"<aside>{FIGURE}{SHARE_LINKS}</aside>",
        f'<div class="promo-image"><h4>In pictures</h4>{FIGURE}</div>',
        f'<figure><div class="related-media">{IMG}</div>{FIGCAPTION}</figure>',
        f'<div class="gallery" hidden>{FIGURE}</div>',
    ],
)
def test_a_word_in_a_class_does_not_outweigh_a_captioned_picture(markup):
    assert story_with(markup) == Article(HEADLINE, BODY, [PHOTO])


@pytest.mark.parametrize(
    "markup",
    [
        f'<div class="related">{FIGURE}{OTHER_LINK}</div>',
        f'<div class="promo"><figure><img src="/a.jpg" width="120">{FIGCAPTION}</figure></div>',
        f'<div class="x1">{IMG}<div class="caption">{OTHER_LINK}</div></div>',
        f'<div class="author-box">{FIGURE}</div>',
        f'<div class="promo">{IMG}<p>Win a holiday for two by the sea.</p></div>',
    ],
)
def test_but_it_counts_against_a_teaser_a_thumbnail_or_an_author(markup):
    assert story_with(markup) == Article(HEADLINE, BODY, [])


@pytest.mark.parametrize("position", [0, 2, 6], ids=["top", "middle", "end"])
@pytest.mark.parametrize(
    ("markup", "credit"),
    [
        (f'<div class="x1">{IMG}<div class="x2">{CAPTION}</div></div>', ""),
        (f'<div class="x1"><div class="x2">{CAPTION}</div><div><span>{IMG}</span></div></div>', ""),
        (f'<div class="x1"><picture>{IMG}</picture></div><div></div><div class="x2">{CAPTION}</div>', ""),
        (f'<div class="x1">{IMG}<p class="x2">{CAPTION}</p></div>', ""),
        (f"<div>{IMG}<div><span>{CAPTION}</span><span>Li Wu</span></div></div>", "Li Wu"),
        (f"<div><div>{IMG}<div>Photo: Li Wu</div></div><div>{CAPTION}</div></div>", "Li Wu"),
        (f"<div>{IMG}</div><div>{CAPTION}</div><div>Li Wu/Valley Voice</div>", "Li Wu/Valley Voice"),
        (f"<div><div>2 / 9</div>{IMG}<div>{CAPTION}</div><div>7 May 2024</div></div>", ""),
        (f"<div><div>{IMG}<span>Li Wu</span></div><div>{CAPTION}</div></div>", "Li Wu"),
        (
            f"<div><div><img data-srcs='{{\"/a.jpg\": 1}}'></div><noscript>{IMG}</noscript><div>{CAPTION}</div></div>",
            "",
        ),
        (f"<table><tr><td>{IMG}</td></tr><tr><td>{CAPTION}</td></tr></table>", ""),
    ],
    ids=range(11),
)
def test_a_caption_that_only_its_place_gives_away(markup, credit, position):
    parts = tagged(PARAGRAPHS[:position], 'class="x9"'), markup, tagged(PARAGRAPHS[position:], 'class="x9"')
    expected = Article(HEADLINE, BODY, [ArticleImage(PHOTO.url, CAPTION, credit)])
    assert bare(f'<div class="x0">{H1}{"".join(parts)}</div>') == expected


@pytest.mark.parametrize(
    "picture",
    [
        '<img src="/wait.jpg" data-src="/{0}.jpg">',
        '<img src="/wait.jpg" srcset="/{0}.jpg 900w">',
        '<img src="/wait.jpg"><noscript><img src="/{0}.jpg"></noscript>',
    ],
)
def test_photos_that_share_a_stand_in_stay_apart(picture):
    figures = (f"<figure>{picture.format(n)}<figcaption>View number {n}.</figcaption></figure>" for n in range(3))
    assert story_with("".join(figures)).images == [
        ArticleImage(f"{SITE}/{n}.jpg", f"View number {n}.") for n in range(3)
    ]


def test_a_noscript_picture_is_no_copy_of_the_photo_in_the_frame_before():
    images = story_with(f'<p><img src="/b.jpg"></p><div><img><noscript>{IMG}</noscript>{FIGCAPTION}</div>').images
    assert images == [ArticleImage(f"{SITE}/b.jpg"), PHOTO]


def test_a_gallery_with_more_words_in_its_captions_than_in_its_story():
    slides = "".join(
        f'<div class="x1"><img src="/{n}.jpg"><div>{text}</div></div>' for n, text in enumerate(OTHER_TEXTS)
    )
    found = bare(f"<div>{H1}{SHORT}{slides}</div>")
    assert found.body == SHORT_STORY.body
    assert found.images == [ArticleImage(f"{SITE}/{n}.jpg", text) for n, text in enumerate(OTHER_TEXTS)]


@pytest.mark.parametrize(
    "following",
    [
        "<div>By Li Wu, Transport Correspondent</div>",
        "<div>Updated 7 May 2024, 10:15 BST</div>",
        "<div>The crossing is the longest in the north.</div>",  # the page's description
        "<h2>A long wait is over</h2>",
        "<blockquote>We waited long enough</blockquote>",
        f"<div>{OTHER_LINK}</div>",
    ],
)
def test_other_words_under_a_picture_are_no_caption(following):
    head = '<meta name="description" content="The crossing is the longest in the north.">'
    found = bare(f"<div>{H1}<div>{IMG}{following}</div>{tagged(PARAGRAPHS)}</div>", head)
    assert found.images == [ArticleImage(PHOTO.url)] and found.body.endswith(BODY)


@pytest.mark.parametrize("tag", ["p", "div"])
def test_the_paragraph_under_a_picture_is_no_caption(tag):
    lead, *rest = (f'<{tag} class="x1">{text}</{tag}>' for text in PARAGRAPHS)
    content = f'<div>{H1}{IMG}{lead.replace("x1", "x1 x2")}<img src="/b.jpg">{"".join(rest)}</div>'
    assert bare(content) == Article(HEADLINE, BODY, [ArticleImage(PHOTO.url), ArticleImage(f"{SITE}/b.jpg")])


@pytest.mark.parametrize(
    ("words", "caption"),
    [
        (f"{CAPTION} <time>7 May 2024</time>", CAPTION),
        (f"<span>March 18, 2015</span> <span>{CAPTION}</span>", CAPTION),
        ("The bridge on <time>7 May 2024</time>.", "The bridge on 7 May 2024."),
        ("<b>May 7, 1974:</b> The old ferry.", "May 7, 1974: The old ferry."),
        ("The office of <a>Facebook</a> in Dublin.", "The office of Facebook in Dublin."),
        ("A speech by Dr. <b>Ana Ruiz</b>", "A speech by Dr. Ana Ruiz"),
    ],
)
def test_a_date_or_a_name_is_kept_only_inside_the_captions_sentence(words, caption):
    (image,) = story_with(f"<figure>{IMG}<figcaption>{words}</figcaption></figure>").images
    assert image.caption == caption


BLURB = "<p>In this week's episode, our two hosts ask what the budget means for the people who rent their homes.</p>"
POSTER = '<img src="/poster-1.jpg">'


@pytest.mark.parametrize("position", [0, 2], ids=["top", "middle"])
@pytest.mark.parametrize(
    "markup",
    [
        f"<figure>{POSTER}<video></video><figcaption>The opening, from the air.</figcaption></figure>",
        f'<figure><div>{POSTER}<button aria-label="Play"></button></div><figcaption>The opening.</figcaption></figure>',
        f'<div><div>{POSTER}<span class="icon-play"></span><span>01:23</span></div><div>The opening.</div></div>',
        f'<div class="videoEmbed"><figure>{POSTER}<figcaption>The opening.</figcaption></figure></div>',
        f'<div class="x1"><h3>The Daily Brief</h3>{BLURB}<audio src="/1.mp3"></audio></div>',
        f'<div class="x1">{POSTER}<div>{BLURB}<div><iframe src="https://pod.example/player/1"></iframe></div></div></div>',
        f'<section class="podcast-box">{POSTER}{BLURB}</section>',
        f'<div class="x1">{BLURB}<a href="https://podcasts.example/1">Listen on Apple Podcasts</a></div>',
        f'<div class="x1">{BLURB}<button>Listen now</button></div>',
        f"<figure><div>{POSTER}<span>2:31</span></div><figcaption>The opening.</figcaption></figure>",
        f'<figure><a href="https://youtu.be/1">{POSTER}</a><figcaption>The opening.</figcaption></figure>',
        f"<figure>{POSTER}<figcaption>WATCH: The opening.</figcaption></figure>",
    ],
    ids=range(12),
)
def test_a_player_gives_neither_a_photo_nor_a_paragraph(markup, position):
    html = page(tagged(PARAGRAPHS[:position]) + markup + FIGURE + tagged(PARAGRAPHS[position:]))
    assert extract_article(html, URL) == Article(HEADLINE, BODY, [PHOTO])


@pytest.mark.parametrize(
    "markup",
    [
        f"<div>{FIGURE}<audio></audio></div>",
        f'<div><div>{IMG}<div>{CAPTION}</div></div><div class="audio-player">Listen to this article</div></div>',
        f'<div class="photo-or-video">{FIGURE}</div>',
        f'<figure class="has-video">{IMG}{FIGCAPTION}<iframe src="https://ads.example/1"></iframe></figure>',
    ],
)
def test_a_photo_beside_a_player_stays(markup):
    assert story_with(markup) == Article(HEADLINE, BODY, [PHOTO])


STORY = FIGURE + SHORT
CARDS = "".join(f'<li><a href="/{n}">Apples, part number {n}</a><p>{OTHER_TEXTS[n]}</p></li>' for n in range(4))
MENTION = "<p>Some of the fruit will cross the harbour on its way to the mainland, where most of it is pressed.</p>"


@pytest.mark.parametrize(
    "content",
    [
        f'{H1}<div class="post p1">{STORY}</div><div class="post p2"><h2>{OTHER_LINK}</h2>{OTHER}{MENTION}</div>',
        f"<article>{H1}{STORY}</article><article><h2>Apples</h2>{OTHER}{MENTION}</article>",
        f"<div>{H1}{STORY}</div><div><h1>A record year for apples</h1>{OTHER}{MENTION}</div>",
        f"<main>{H1}{STORY}</main><div><section><h2>{OTHER_LINK}</h2>{OTHER}{MENTION}</section></div>",
        f"<div>{H1}{STORY}<article><h2>{OTHER_LINK}</h2>{OTHER}{MENTION}</article></div>",
        f"<div>{H1}{STORY}<h1>A record year for apples</h1>{OTHER}</div>",
        f'<div class="x1">{H1}{STORY}</div><div class="content">{OTHER}</div>',
        f'<div class="x1">{H1}{STORY}</div><div class="sidebar">{OTHER}</div>',
        f'<div style="color: red; DISPLAY:none">{OTHER}{MENTION}</div><div>{H1}{STORY}</div>',
        f"<div>{H1}{STORY}</div><div hidden>{OTHER}{MENTION}</div>",
        f'<article>{H1}<div class="d-none">{OTHER}</div>{STORY}</article>',
        f"<div>{H1}{STORY}<ul>{CARDS}</ul></div>",
        f"<div>{H1}{FIGURE}<p>{PARAGRAPHS[0]}</p><div><b>Most read</b>{CARDS}</div><p>{PARAGRAPHS[1]}</div>",
        f"<div>{H1}{STORY}<h3>Trending now</h3><ol><li>1 {OTHER_LINK} 3 hours ago</li></ol></div>",
        f"<div>{H1}{STORY}<div><h3>Most popular</h3><ul><li>{OTHER_TEXTS[0]}<li>{OTHER_TEXTS[1]}</ul></div></div>",
    ],
    ids=range(15),
)
def test_another_story_lends_neither_text_nor_photo(content):
    assert bare(content) == SHORT_STORY


REST = tagged(PARAGRAPHS[2:])


@pytest.mark.parametrize(
    "content",
    [
        f"<div>{H1}{SHORT}<div hidden>{REST}</div></div>",
        f'<div>{H1}{SHORT}</div><div class="hidden md:block">{REST}</div>',
        f'<div hidden id="S:0"><div>{H1}{SHORT}{REST}</div></div>',
        f'<div class="row">{H1}{SHORT}</div><div class="row"><h2>What comes next</h2>{REST}</div>',
        f'{H1}<section class="x1">{SHORT}</section><section class="x1"><h2>What comes next</h2>{REST}</section>',
        f"<article>{H1}{SHORT}<div><h3>Read more</h3><ul><li>{OTHER_LINK}</li></ul>{REST}</div></article>",
    ],
    ids=range(6),
)
def test_the_rest_of_the_same_story_stays(content):
    assert [line for line in bare(content).body.split("\n\n") if line != "What comes next"] == PARAGRAPHS


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ("<h2>Tolls</h2><ol><li>Cars pay two pounds.</li><li><p>Bicycles go free.</p></li></ol>", 3),
        ("<div><ul><li>Cars pay two pounds.</li><li>Bicycles go free.</li></ul></div>", 2),
        ("<div><h3>Tolls</h3></div>", 1),
        ("<p><b>Tolls</b></p>", 1),
        ("<dl><dt>Cars</dt><dd>Two pounds</dd></dl>", 2),
        ("<blockquote>We waited long enough.</blockquote>", 1),
    ],
)
@pytest.mark.parametrize("box", ["{}", "<div>{}</div>"])
def test_lists_and_subheads_need_no_named_container(box, markup, lines):
    found = bare(box.format(f"{H1}{SHORT}{markup}{REST}")).body.split("\n\n")
    assert found[:2] + found[2 + lines :] == PARAGRAPHS


def test_a_list_may_end_the_story():
    assert bare(f"{H1}{SHORT}{REST}<ul><li>Cars pay.</li></ul>").body == f"{BODY}\n\nCars pay."


@pytest.mark.parametrize(
    "line",
    [
        "By Li Wu",
        "BY LI WU AND ANA DE LA CRUZ, Valley Voice",
        "By <a href='/li'>Li Wu</a>, senior transport correspondent in Leeds | Published 7 May 2024, 10:15 BST",
        "Words by Li Wu (@liwu)",
        "Sam Ray, Staff Writer",  # the author that the page states
        "Li Wu, Political Editor",
        "Last updated: Tuesday, May 7, 2024 at 10:15 a.m. · 4 min read",
    ],
)
def test_a_byline_does_not_open_the_body(line):
    html = page(tagged([line, *PARAGRAPHS]), linked_data(author=[{"name": "Sam Ray"}], datePublished="2024-05-07"))
    assert extract_article(html, URL) == Article(HEADLINE, BODY, [], "2024-05-07")


@pytest.mark.parametrize("line", ["By Monday, it was over.", "By Christmas", "Sam Ray was there.", "By the numbers"])
def test_a_short_first_line_that_is_no_byline(line):
    html = page(tagged([line, *PARAGRAPHS]), linked_data(author="Sam Ray"))
    assert extract_article(html, URL).body == f"{line}\n\n{BODY}"


def test_the_benchmarks_measures():
    truth = {"headline": "A Bridge", "body": "a b c d e f", "images": [{"urls": ["http://x/1"], "caption": CAPTION}]}
    photo = {"url": "https://x/1?w=9", "caption": f"{CAPTION} AP"}
    scores = score([(truth, {"headline": "a bridge", "body": "a b c d e", "images": [photo, photo]})])
    assert [scores[name] for name in ("body_f1", "lead_recall", "headline_match", "pair_f1")] == [0.8, 0, 1, 0.6667]


@pytest.mark.parametrize(
    "content",
    [
        f"<article><h2>Apples</h2>{OTHER}</article><article>{H1}{FIGURE}{SHORT}</article>",
        f'<dialog><div class="article-body">{OTHER}</div></dialog><div>{H1}{FIGURE}{SHORT}</div>',
        f'<div class="x0"><div>{tagged(OTHER_TEXTS)}</div></div><div>{H1}{FIGURE}{SHORT}</div>',
        f"<article>{H1}{FIGURE}{SHORT}<section><article><h2>Apples</h2>{OTHER}</article></section></article>",
    ],
)
def test_another_story_before_the_headline_or_inside_the_article_is_left_out(content):
    assert bare(content) == SHORT_STORY


@pytest.mark.parametrize(
    "between", ["<h2>Loans for growers</h2>", "<div class='s3'><h3>Loans for growers</h3></div>"], ids=range(2)
)
def test_a_subhead_between_two_boxes_of_paragraphs_is_kept(between):
    texts = [
        f"Growers in the {place} valley expect to pick half their usual crop of apples this year, after three nights "
        f"of frost struck the {place} orchards while the trees were in blossom."
        for place in ("upper", "lower", "eastern", "western")
    ]
    boxes = [f"<div class='s2'><p>{first}</p><p>{second}</p></div>" for first, second in (texts[:2], texts[2:])]
    page = f"<html><body><section class='s1'><h1>Frost costs orchards</h1>{between.join(boxes)}</section></body></html>"
    body = extract_article(page.encode(), "https://valley.example/frost").body
    assert body.split("\n\n") == [*texts[:2], "Loans for growers", *texts[2:]]
