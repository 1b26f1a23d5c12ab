"""A Word document reads as it looks on the page, with its changes accepted."""

import io
import zipfile

import pytest

from pipeline.core.errors import NewscapError
from pipeline.core.story import Story
from pipeline.desk.intake import read_story

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="urn:r" xmlns:mc="urn:mc"'
    ' xmlns:v="urn:v" xmlns:m="urn:m"'
)
HEADLINE, LEAD = "Ferry returns", "Mayor Ann Lee steers the ferry."


def style(name, properties="", based_on="", kind="paragraph"):
    return (
        f'<w:style w:type="{kind}" w:styleId="{name}Id"><w:name w:val="{name}"/>'
        f'<w:basedOn w:val="{based_on}Id"/><w:rPr>{properties}</w:rPr></w:style>'
    )


STYLES = [
    style("Title"),
    style("caption"),
    style("Splash", based_on="Title"),
    style("Note", "<w:vanish/>"),
    style("Legal", based_on="Note"),
    style("Shown", '<w:vanish w:val="0"/>', based_on="Note"),
    style("Loop", based_on="Loop"),
    style("Secret", "<w:vanish/>", kind="character"),
    style("Cut", "<w:strike/>", kind="character"),
    style("Quiet", "<w:vanish/>", kind="table"),
]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, name="Normal", more=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{name}Id"/>{more}</w:pPr>{content}</w:p>'


def field(code, shown, settings=""):
    begin = f'<w:r><w:fldChar w:fldCharType="begin">{settings}</w:fldChar></w:r>'
    separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("separate", "end"))
    code = code if code.startswith("<") else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return begin + code + (separate + shown if shown else "") + end


def box(content, properties=""):
    text = f"<w:txbxContent>{content}</w:txbxContent>"
    versions = (
        f"<mc:Choice><w:drawing>{text}</w:drawing></mc:Choice><mc:Fallback><v:shape>{text}</v:shape></mc:Fallback>"
    )
    return f"<w:r><w:rPr>{properties}</w:rPr><mc:AlternateContent>{versions}</mc:AlternateContent></w:r>"


def document(body, main="word/document.xml", parts=(), namespaces=NAMESPACES):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("_rels/.rels", f'<all><one Type="urn:x/officeDocument" Target="/{main}"/></all>')
        archive.writestr(main, f"<w:document {namespaces}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {namespaces}>{''.join(STYLES)}</w:styles>")
        for name, content in parts:
            archive.writestr(name, content)
    return file.getvalue()


TITLE, NAME, WRONG = paragraph(run(HEADLINE), "Title"), run("Ann Lee"), run("Bo Wu")
STORY = paragraph(run(LEAD))
IN_A_SENTENCE = {
    "simple field": f'<w:fldSimple w:instr="DOCPROPERTY Mayor">{NAME}</w:fldSimple>',
    "field": field("MERGEFIELD Mayor", NAME),
    "field in a field's code": field(field("REF old", WRONG), NAME),
    "index entry": NAME + field('XE "Bo Wu"', ""),
    "footnote's mark": NAME + field("NOTEREF a", run("1")),
    "own footnote mark": NAME + '<w:r><w:footnoteReference w:customMarkFollows="1"/><w:t>*</w:t></w:r>',
    "drop-down": field(
        "FORMDROPDOWN",
        "",
        '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Bo Wu"/><w:listEntry w:val="Ann Lee"/>'
        "</w:ddList></w:ffData>",
    ),
    "control": f"<w:sdt><w:sdtPr><w:alias w:val='Who'/></w:sdtPr><w:sdtContent>{NAME}</w:sdtContent></w:sdt>",
    "empty control": f"{NAME}<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{WRONG}</w:sdtContent></w:sdt>",
    "wrappers": f"<w:smartTag><w:customXml><w:dir><w:bdo>{NAME}</w:bdo></w:dir></w:customXml></w:smartTag>",
    "ruby": f"<w:r><w:ruby><w:rt>{WRONG}</w:rt><w:rubyBase>{NAME}</w:rubyBase></w:ruby></w:r>",
    "formula": "<m:oMath><m:r><m:t>Ann Lee</m:t></m:r></m:oMath>",
    "move": f"<w:moveFrom>{WRONG}</w:moveFrom><w:moveTo>{NAME}</w:moveTo>",
    "deleted insertion": f"<w:ins><w:del>{WRONG}</w:del>{NAME}</w:ins>",
    "hidden": run("Bo Wu", "<w:vanish/>") + run("Ann Lee", '<w:vanish w:val="false"/>'),
    "once hidden": run("Ann Lee", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"),
    "hidden by a style": run("Bo Wu", '<w:rStyle w:val="SecretId"/>') + NAME,
    "struck": run("Bo Wu", "<w:dstrike/>") + run("Tom Ray", '<w:rStyle w:val="CutId"/>') + NAME,
    "hidden box": NAME + box(paragraph(WRONG), "<w:vanish/>"),
    "page break": '<w:r><w:t>Ann</w:t><w:br w:type="page"/><w:t>Le</w:t><w:softHyphen/><w:t>e</w:t></w:r>',
}
AS_PARAGRAPHS = {
    "drop cap": TITLE + paragraph(run("M"), more='<w:framePr w:dropCap="margin"/>') + paragraph(run(LEAD[1:])),
    "joined": TITLE + paragraph(run(LEAD[:8]), more="<w:rPr><w:del/></w:rPr>") + paragraph(run(LEAD[8:])),
    "hidden style": paragraph(WRONG, "Legal") + TITLE + paragraph(WRONG, "Note") + paragraph(run(LEAD), "Shown"),
    "hidden twice": TITLE + paragraph(run(LEAD, '<w:rStyle w:val="SecretId"/>'), "Note"),
    "hidden table": f'{TITLE}<w:tbl><w:tblPr><w:tblStyle w:val="QuietId"/></w:tblPr>{paragraph(WRONG)}</w:tbl>{STORY}',
    "deleted row": f"{TITLE}<w:tbl><w:tr><w:trPr><w:del/></w:trPr>{paragraph(WRONG)}</w:tr></w:tbl>{STORY}",
    "contents": paragraph(field(" TOC \\o", WRONG + "</w:p><w:p>" + WRONG)) + TITLE + STORY,
    "own title style": paragraph(run(HEADLINE), "Splash") + paragraph(run(LEAD), "Loop"),
    "broken headline": paragraph("<w:r><w:t>Ferry</w:t><w:br/><w:br/><w:t>returns</w:t></w:r>", "Title") + STORY,
    "headline in a box": paragraph(box(TITLE) + run(LEAD)),
    "all in boxes": paragraph(box(paragraph(run(HEADLINE)))) + paragraph(box(STORY)),
    "caption in a box": TITLE + paragraph(box(paragraph(WRONG, "caption")) + run(LEAD)),
}


@pytest.mark.parametrize("name", IN_A_SENTENCE.values(), ids=IN_A_SENTENCE)
def test_a_sentence_holds_what_word_shows(name):
    content = document(TITLE + paragraph(run("Mayor ") + name + run(" steers the ferry.")))
    assert read_story(content) == Story(HEADLINE, LEAD)


@pytest.mark.parametrize("body", AS_PARAGRAPHS.values(), ids=AS_PARAGRAPHS)
def test_paragraphs_are_those_that_word_shows(body):
    assert read_story(document(body)) == Story(HEADLINE, LEAD)


def test_a_sidebar_comes_once_and_after_the_story():
    body = paragraph(run(HEADLINE) + box(paragraph(run("Fares rise."))), "Title") + STORY
    assert read_story(document(body)) == Story(HEADLINE, f"{LEAD}\n\nFares rise.")


def test_other_layouts_of_the_archive_and_large_pictures():
    strict = NAMESPACES.replace(
        "schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml"
    )
    content = document(TITLE + STORY, "word/document2.xml", [("word/media/1.tif", bytes(17 * 2**20))], strict)
    assert read_story(content) == Story(HEADLINE, LEAD)


def embedding(name, content):
    relationships = ("word/_rels/document.xml.rels", f'<all><one Id="c" Target="{name}"/></all>')
    return document('<w:altChunk r:id="c"/>', parts=[relationships, (f"word/{name}", content)])


def test_embedded_html_is_read_and_any_other_embedded_file_refused():
    page = f'<html><h1>{HEADLINE}</h1><p>{LEAD}<span style="display: none"> Bo Wu</span></p></html>'
    for name, content in [("a.html", page), ("a.mht", f"MIME-Version: 1.0\nContent-Type: text/html\n\n{page}")]:
        assert read_story(embedding(name, content)) == Story(HEADLINE, LEAD)
    with pytest.raises(NewscapError, match="open it in Word, and save it again"):
        read_story(embedding("a.rtf", r"{\rtf1 Text}"))


def test_a_field_that_never_ends_does_not_swallow_the_story():
    with pytest.raises(NewscapError, match=r"damaged \(a field is never closed"):
        read_story(document(TITLE + paragraph('<w:r><w:fldChar w:fldCharType="begin"/></w:r>') + STORY))


def test_a_page_that_word_saved_loses_its_hidden_text():
    page = f"""<html><head><meta name=Generator content="Microsoft Word 15"><style><!--
    p.Note, li.Note\n\t{{color:red;\n\tdisplay:none;}} --></style></head><body><p class=MsoTitle>{HEADLINE}</p>
    <p class=Note>Bo Wu</p><p class=MsoNormal>{LEAD}<span style='mso-hide:\nall'> Bo Wu</span></p></body></html>"""
    assert read_story(page.encode()) == Story(HEADLINE, LEAD)
