"""A RAW's crop, exposure and masks lie in its sidecar, so a sidecar that is to take its place must have them too."""

from lxml import etree

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DESCRIPTIONS = f"{_RDF}RDF/{_RDF}Description"
# How the names of properties begin: those of Lightroom and Camera Raw, with their snapshots, and of darktable.
_DEVELOPERS = ("{http://ns.adobe.com/camera-raw-", "{http://darktable.sf.net/")


def _descriptions(sidecar: bytes) -> list[etree._Element]:
    root = etree.fromstring(sidecar, etree.XMLParser(resolve_entities=False, recover=True, huge_tree=True))
    if root is None:
        return []
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root.findall(f"{_RDF}Description" if root.tag == f"{_RDF}RDF" else f".//{_DESCRIPTIONS}")


def with_develop_settings(sidecar: bytes, original: bytes) -> bytes:
    """They are copied as XML, as ExifTool cannot write the properties that it does not know."""
    old = _descriptions(original) if original.strip() else []
    first, *_ = _descriptions(sidecar)
    for description in old:
        attributes = {name: value for name, value in description.items() if name.startswith(_DEVELOPERS)}
        elements = [element for element in description if str(element.tag).startswith(_DEVELOPERS)]
        if attributes or elements:
            about = {f"{_RDF}about": first.get(f"{_RDF}about", "")}
            copy = etree.SubElement(first.getparent(), description.tag, about | attributes, description.nsmap)
            copy.extend(elements)
    return etree.tostring(first.getroottree(), encoding="utf-8") if old else sidecar
