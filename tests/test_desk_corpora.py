"""A WordPress export, a folder of captioned photos, and stories that a manifest only names."""

import re

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.story import Facts, Story
from pipeline.desk.assignments import source_assignment, story_assignment
from pipeline.reading.corpus.settings import CorpusSettings
from pipeline.reading.formats import find_source
from pipeline.reading.formats.wordpress_content import post_text
from tests.corpora import built, noise, rows
from tests.photo_files import needs_exiftool, tagged, word_story

UPLOADS = "https://elm.example/wp-content/uploads/2024/05"


def item(number, content="", excerpt="", kind="post", status="publish", more=""):
    return f"""<item><title><![CDATA[Post {number} &amp; co]]></title><link>https://elm.example/?p={number}</link>
<content:encoded><![CDATA[{content}]]></content:encoded><excerpt:encoded><![CDATA[{excerpt}]]></excerpt:encoded>
<wp:post_id>{number}</wp:post_id><wp:post_date><![CDATA[2024-05-01 23:30:00]]></wp:post_date>
<wp:status><![CDATA[{status}]]></wp:status><wp:post_type><![CDATA[{kind}]]></wp:post_type>{more}</item>\n"""


def attachment(number, name, caption, parent=0):
    more = f"<wp:attachment_url>{UPLOADS}/{name}</wp:attachment_url><wp:post_parent>{parent}</wp:post_parent>"
    return item(number, "Its long description", caption, "attachment", "inherit", more)


def export(*items):
    return f"""\n<?xml version="1.0" encoding="UTF-8" ?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/"
 xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel>{"".join(items)}</channel></rss>"""


def figure(name, caption=""):
    return f'<figure class="wp-block-image"><img src="{UPLOADS}/{name}"/><figcaption>{caption}</figcaption></figure>'


FEATURED = "<wp:postmeta><wp:meta_key>_thumbnail_id</wp:meta_key><wp:meta_value>{}</wp:meta_value></wp:postmeta>"
MEDIA = [
    attachment(10, "a.jpg", "Library A"),
    attachment(11, "b-scaled.jpg", "Library B", parent=3),
    attachment(12, "a-800x600.jpg", "Library C", parent=3),
]
POSTS = [
    item(
        1,
        f'One\x0b.\n\n[caption id="attachment_11" width="300"]<a href="x"><img src="{UPLOADS}/a-300x200.jpg" /></a> '
        "Zoë <em>Ng</em> [left] waves. Photo: Bo Wu[/caption]\n\nTwo.\n"
        f"[caption width='9' caption=\"Old &amp; plain\"]<img src='{UPLOADS}/b-1024x683.jpg?w=9'>[/caption]",
        more=FEATURED.format(10),
    ),
    item(
        2,
        '<!-- wp:paragraph -->\n<p>Blocks.</p>\n<!-- /wp:paragraph -->\n\n<figure class="wp-block-gallery">'
        f"{figure('a.jpg', 'First')}{figure('a-800x600.jpg')}<figcaption>The whole gallery</figcaption></figure>",
        more=FEATURED.format(11),
    ),
    item(3, 'Galleries.\n\n[gallery ids="12,10"] [gallery exclude=12]'),
    item(4, figure("a.jpg", "Secret"), status="draft"),
    item(5, figure("a.jpg", "Secret"), more="<wp:post_password>x</wp:post_password>"),
    item(6, figure("a.jpg", "About"), kind="page"),
    item(7, "No photo."),
]


def articles(folder, **settings):
    return list(find_source(CorpusSettings(path=str(folder), **settings)).articles())


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site/uploads/2024/05").mkdir(parents=True)
    for name in ("a.jpg", "a-300x200.jpg", "a-800x600.jpg", "b-scaled.jpg"):
        noise(name).save(tmp_path / "site/uploads/2024/05" / name)
    return tmp_path / "site"


@pytest.mark.parametrize("files", [[POSTS + MEDIA], [POSTS, MEDIA]], ids=["whole", "split"])
def test_an_export_gives_its_published_posts_photos_and_captions(site, files):
    for number, items in enumerate(files):
        (site / f"{number}.xml").write_text(export(*items), encoding="utf-8")
    found = articles(site)
    assert [[(photo.file.name, photo.caption) for photo in post.photos] for post in found[:3]] == [
        [("a.jpg", "Zoë Ng [left] waves."), ("b-scaled.jpg", "Old & plain")],
        [("b-scaled.jpg", "Library B"), ("a.jpg", "First"), ("a-800x600.jpg", "")],
        [("a-800x600.jpg", "Library C"), ("a.jpg", "Library A"), ("b-scaled.jpg", "Library B")],
    ]
    assert [post.body for post in found[:3]] == ["One.\n\nTwo.", "Blocks.", "Galleries."]
    assert (found[0].headline, found[0].date, found[0].photos[0].credit) == ("Post 1 & co", "2024-05-01", "Bo Wu")
    reasons = ["not published", "behind a password", "not a post", "no photo in the post"]
    assert [(post.unusable, post.url) for post in found[3:]] == [(reason, "") for reason in reasons]
    assert len(list(source_assignment(str(site), [], web=None).entries)) == 8


def test_an_embed_and_a_read_more_mark_leave_no_trace_in_a_post():
    assert post_text("One.<!--more-->Two.\nhttps://video.example/1\nThree.") == "One. Two.\n\nThree."


def test_an_export_that_is_cut_short_or_taken_for_a_feed_is_refused(site):
    (site / "a.xml").write_text(export(*POSTS)[:-200], encoding="utf-8")
    with pytest.raises(NewscapError, match=r"a\.xml, line \d+: the export is damaged or cut short"):
        articles(site)
    for settings in ({}, {"manifest": "a.xml"}):
        with pytest.raises(NewscapError, match="wordpress"):
            articles(site, format="urls", **settings)


@needs_exiftool
def test_a_folder_of_photos_is_a_corpus_whose_captions_reach_no_model(tmp_path):
    folder = tmp_path / "desk"
    tagged(folder / "bridge-1.jpg", "-Description=Ruth Okafor cuts it. (AP Photo/Bo Wu)", "-PersonInImage=Ruth Okafor")
    (folder / "bridge.txt").write_text("Bridge opens\n\nSee https://elm.example/a for more.")
    same = ["-Description=Crowds fill the fair", "-Headline=Crowds fill the fair", "-XMP:City=Elmford"]
    tagged(folder / "fair/1.jpg", *same, seed=1)
    tagged(folder / "fair/2.jpg", seed=2)
    stories, photos = rows(built(folder, tmp_path))
    assert [(row["headline"], row["body"]) for row in stories] == [
        ("Bridge opens", "See https://elm.example/a for more."),
        ("", "Elmford"),
    ]
    assert [(row["caption"], row["people"], row["note"]) for row in photos] == [
        ("Ruth Okafor cuts it.", ["Ruth Okafor"], ""),
        ("Crowds fill the fair", [], ""),
    ]
    (folder / "fair/1.xmp").write_text(
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description'
        ' xmlns:plus="http://ns.useplus.org/ldf/xmp/1.0/"'
        ' plus:DataMining="http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED-AIMLTRAINING"/></rdf:RDF>'
    )
    assert articles(folder)[1].unusable == "its Data Mining field forbids training"


def test_a_body_that_names_a_file_is_read_from_it_or_refused(tmp_path):
    (tmp_path / "my story.docx").write_bytes(word_story("It opens", "Zoë came."))
    (tmp_path / "a.csv").write_text("body,image,people\nmy story.docx,a.jpg,Zoë\ngone.txt,b.jpg,\n", encoding="utf-8")
    good, bad = source_assignment(str(tmp_path / "a.csv"), [], web=None).entries
    assert (good.article, good.facts) == ({"headline": "It opens", "body": "Zoë came.", "date": ""}, Facts(("Zoë",)))
    assert "line 3" in bad.place and "the name of a file that is missing" in bad.error


def test_a_folder_and_files_share_one_story(tmp_path):
    for name in ("10.jpg", "2.JPG", "._2.JPG", "a.txt"):
        (tmp_path / name).touch()
    entries = list(story_assignment([str(tmp_path), "b.png"], Story("", "Text."), web=None).entries)
    assert [entry.file.name for entry in entries] == ["2.JPG", "10.jpg", "b.png"]


WARNING = "<br />\n<b>Warning</b>:  Undefined key in <b>/www/export.php</b> on line <b>12</b><br />\n"
TITLE = "<![CDATA[Post 1 &amp; co]]>"
SOUND = export(item(1, "Zoë came." + figure("a.jpg", "One")), item(2, figure("a.jpg", "Secret"), status="draft"))
MENU = item(9, kind="nav_menu_item")
BROKEN_EXPORTS = {
    "undeclared prefix": SOUND.replace("<item>", '<atom:link href="a"/><item><job:title>Cook</job:title>'),
    "no declarations": re.sub(r'xmlns:\w+="\S+"', "", SOUND).replace("<channel>", "<channel><wp:wxr_version>"),
    "other prefixes": SOUND.replace("wp:", "ns1:").replace("xmlns:wp", "xmlns:ns1"),
    "bare ampersand": SOUND.replace(TITLE, "Post 1 & co"),
    "entities": SOUND.replace(TITLE, "Post&nbsp;1 &#038;&#11; co"),
    "open tag": SOUND.replace(TITLE, "<b>Post 1 &amp; co").replace("<link>", "<category>a < b</category><link>"),
    "control characters": SOUND.replace("came", "ca\0\x1cme"),
    "stray bytes": SOUND.encode().replace(b"<link>", b"<description>\xe2\x80</description><link>"),
    "another encoding": SOUND.encode("cp1252"),
    "utf-16": SOUND.encode("utf-16"),
    "markup in CDATA": SOUND.replace("<link>", "<note><![CDATA[<item><![CDATA[a]]></item>]]></note><link>"),
    "end of CDATA": SOUND.replace("came.", "came.<script><![CDATA[ a[b[0]]> 1 ]]></script>"),
    "split CDATA": SOUND.replace("came.", "came.<!-- ]]]]><![CDATA[> -->"),
    "warnings": WARNING * 200 + SOUND.replace("<item><title>", f"{WARNING}<item><title>{WARNING}") + WARNING,
    "plain warning": SOUND.replace(TITLE, "\nNotice: Undefined index in /www/a.php on line 3\nPost 1 &amp; co"),
    "a cache's footer": SOUND + "<!-- served in 0.2 s --><script>a < b</script>",
    "menu twice": SOUND.replace("</channel>", f"{MENU}{MENU}</channel>"),
    "joined with itself": SOUND + SOUND,
}


@pytest.mark.parametrize("content", BROKEN_EXPORTS.values(), ids=BROKEN_EXPORTS)
def test_an_export_that_is_no_valid_xml_reads_as_a_sound_one(tmp_path, content):
    (tmp_path / "a.xml").write_bytes(content.encode() if isinstance(content, str) else content)
    (post,) = (each for each in articles(tmp_path) if not each.unusable)
    assert (post.headline, post.body, [photo.caption for photo in post.photos]) == ("Post 1 & co", "Zoë came.", ["One"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SOUND.replace("]]></content:encoded>", "", 1), "line 6: .*</content:encoded> is missing"),
        (SOUND.replace("</item>", "", 1), "</item> is missing"),
        (SOUND.replace("</channel></rss>", "Fatal error: out of memory"), "cut short"),
        (SOUND + SOUND.replace("came", "left"), "post 1 is also at"),
    ],
    ids=range(4),
)
def test_an_export_whose_posts_could_be_mixed_up_or_lost_is_refused(tmp_path, content, message):
    (tmp_path / "a.xml").write_text(content, encoding="utf-8")
    with pytest.raises(NewscapError, match=message):
        articles(tmp_path)


@pytest.mark.parametrize(
    "picture", [f'<img src="{UPLOADS}/a.jpg">', '<img class="emoji" src="https://s.example/1.png">']
)
def test_a_picture_inside_a_caption_is_no_photo(tmp_path, picture):
    (tmp_path / "a.xml").write_text(export(item(1, figure("a.jpg", f"{picture} The crew waves."))))
    assert [photo.caption for photo in articles(tmp_path)[0].photos] == ["The crew waves."]
