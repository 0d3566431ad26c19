"""Parses XML strictly, and so that nothing outside the file is ever read."""

from typing import TypeAlias

import numpy as np
from lxml import etree

from skyslice.base.arrays import Floats
from skyslice.io.tracks.faults import Fault, on_line, quoted

Element: TypeAlias = etree.ElementBase  # the public face of lxml's elements


def root_of(content: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True,
        remove_comments=True, remove_pis=True,
    )  # fmt: skip
    text = content.lstrip()  # XML allows nothing before its declaration, but editors do
    skipped = content.count(b"\n", 0, len(content) - len(text))
    if b"xmlns:xsi" not in text:  # some writers use the prefix, and never declare it
        text = text.replace(b" xsi:schemaLocation=", b" schemaLocation=", 1)
    try:
        root = etree.fromstring(text, parser)
    except etree.XMLSyntaxError as error:
        line = (error.lineno or 1) + skipped
        cause = error.msg.partition(", line ")[0][:80].strip()
        raise on_line(line, f"the XML is truncated or damaged ({cause})") from None
    for entity in root.iter(etree.Entity):
        raise on_line(
            entity.getparent().sourceline, "XML entities are not expanded. Write them out"
        )
    return root


def name_of(element: Element) -> str:
    """Return an element's tag without its namespace."""
    return str(element.tag).rpartition("}")[2]


def place_of(element: Element) -> str:
    return f"line {element.sourceline}"


def children_of(element: Element, names: tuple[str, ...]) -> dict[str, object]:
    """Return the texts of those children that have one of these names."""
    found = {name_of(child): child.text for child in element}
    return {name: found[name].strip() for name in names if found.get(name)}


def numbers_in(element: Element, tuples: list[list[str]]) -> Floats:
    """Return the first two numbers of each of an element's tuples."""
    try:
        return np.array([(float(each[0]), float(each[1])) for each in tuples]).reshape(-1, 2)
    except (ValueError, IndexError):
        if tuples[1:]:
            for each in tuples:
                numbers_in(element, [each])
        cause = f"{quoted(','.join(tuples[0]))} is no longitude and latitude"
        raise Fault(cause, place_of(element)) from None
