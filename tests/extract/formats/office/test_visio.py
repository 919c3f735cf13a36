import struct

import pytest

from searchmcp.extract.formats.office import ole_properties, visio
from searchmcp.extract.formats.office.compound_file import compound_file
from tests.data import sample
from tests.extract.formats.office.office_files import RELATIONSHIPS, Reading, links, ooxml


def test_shapes_are_cited_by_page():
    data = '<Section N="Property"><Row><Cell N="Value" V="Rack 4"/></Row></Section>'
    parts = {
        "visio/document.xml": "<VisioDocument/>",
        "visio/_rels/document.xml.rels": links(("pages", "pages.xml")),
        "visio/pages.xml": f'<Pages xmlns:r="{RELATIONSHIPS}"><Page Name="Net"><Rel r:id="r1"/></Page></Pages>',
        "visio/_rels/pages.xml.rels": links(("page", "page1.xml")),
        "visio/page1.xml": f"<Page><Shape>{data}<Text><cp/>Fire<cp/>wall</Text></Shape></Page>",
    }
    found = Reading(visio, ooxml("visio/document.xml", parts))
    assert found.flow == [("p. 1", "Firewall")]
    assert found.asides == [("p. 1, shape data", "Rack 4")]
    assert ("properties", "Net") in found.properties


@pytest.mark.parametrize(("code_page", "encoding"), [(1251, "cp1251"), (1200, "utf-16-le"), (65001, "utf-8")])
def test_binary_properties_follow_their_code_page_and_survive_an_endless_list(code_page, encoding):
    title = "Договор\0".encode(encoding)
    values = struct.pack("<6I", 2, code_page, 0x1000, 0xFFFFFFFF, 30, len(title)) + title
    stream = struct.pack("<24xI16xI", 1, 48) + struct.pack("<8I", 0, 3, 1, 32, 4, 40, 2, 48) + values
    found = Reading(ole_properties, compound_file({"\x05SummaryInformation": stream}))
    assert found.properties == [("title", "Договор")]


def test_a_binary_file_gives_its_properties_and_says_that_its_text_is_unread():
    found = Reading(ole_properties, sample("formats/files/mpp/testPROJECT2003.mpp").read_bytes())
    assert ("author", "Nevin Nollop") in found.properties
    assert "only the properties" in found.problems[0]
