import pytest

from searchmcp.model import Status
from tests.extract.driving import flow, part, parts, picture_of, zip_of
from tests.extract.formats.iwork.iwork_files import Document, Reference, runs


def placed(found):
    return [(block.place, block.text.strip(), block.aside) for block in found.blocks]


def letter():
    document = Document()
    heading, body = (document.add(2022, {1: {2: f"text-paragraphstyle-{name}"}}) for name in ("Heading 1", "Body"))
    raised = document.add(2021, {11: {10: 1}})
    table = document.add(2003, {1: document.table({0: ["Item", "Debit", "Credit"], 1: ["Bolt", None, (500, 0, 0)]})})
    # The robot takes two of the units that the tables count.
    text = document.text(
        "Fees\n🤖 $4502 in 3060 days\x0e\n\ufffc\nEnd",
        {
            5: runs((0, heading), (5, body)),
            8: runs((12, raised), (13, None)),
            22: runs((17, document.add(2060, {1: 2})), (19, None)),
            16: runs((26, document.add(2008, {2: document.text("A note")}))),
            9: runs((28, table)),
        },
    )
    theme = document.add(10001, {1: document.shape("Lorem ipsum")})
    return document.file(10000, {4: text, 3: document.add(10010, {1: document.shape("Boxed")}), 6: theme})


def test_pages_is_read_as_the_page_shows_it():
    assert placed(part("a.pages", letter())) == [
        ("Fees", "Fees\n\n🤖 $450 in 60 days", False),
        ("Fees", "Item\tDebit\tCredit", False),
        ("Fees", "Bolt\t\t500", False),
        ("Fees", "End", False),
        ("", "A note", True),
        ("", "Boxed", False),
    ]


def test_a_document_saved_as_a_folder_is_one_document_too():
    bundle = [("a.pages/Index.zip", letter()), ("a.pages/Metadata/Properties.plist", "")]
    for name, data in (("Index.zip", letter()), ("a.zip", zip_of(*bundle))):
        (found,) = parts(name, data).values()
        assert "60 days" in flow(found)
    assert flow(parts("a.zip", zip_of(*bundle, ("b.txt", "Beside")))["b.txt"]) == "Beside"


def test_numbers_gives_cells_as_shown_and_as_stored():
    document = Document()
    formats = [{1: 258, 2: 253}, {1: 257, 2: 2, 3: "USD", 5: 1}, {1: 269, 8: 10, 9: 5}]
    table = document.table({0: ["Rate", "Fee", "Zip"], 1: [(2, -1, 1), (125, 1, 2), (1742, 0, 3)]}, formats)
    found = part("a.numbers", document.file(1, {1: document.add(2, {1: "March", 2: table})}))
    row = next(block for block in found.blocks if block.header)
    assert (row.place, row.line, row.text.strip()) == ("sheet March, Costs", 2, "20%\t$1,250.00\t01742")
    assert found.blocks[-1].text.split() == ["0.2", "1742"]


def test_keynote_is_one_document_cited_by_slide():
    document = Document()
    document.add(11006, {4: {1: 77, 4: "scan.png"}})
    layout = document.add(5, {7: [document.add(7, {1: document.text("Slide Title")}), document.shape("Acme")]})
    picture, notes = document.add(3005, {11: {1: 77}}), document.add(15, {1: document.text("Smile")})
    second = document.add(5, {7: [document.shape("Two"), picture, picture], 17: layout})
    first = document.add(5, {5: document.add(7, {1: document.text("One")}), 27: notes, 17: layout})
    show = document.add(2, {3: {2: [document.add(4, {2: slide}) for slide in (first, second)]}})
    (found,) = parts("a.key", document.file(1, {2: show}, ("Data/scan.png", picture_of("rent")))).values()
    assert placed(found) == [
        ("slide 1", "One", False),
        ("slide 1, notes", "Smile", False),
        ("slide 1", "Acme", True),
        ("slide 2", "Two", False),
    ]
    assert found.pages_without_text == 1


def test_pictures_that_fill_a_background_or_a_shape_go_to_ocr():
    document = Document()
    document.add(11006, {4: [{1: 7, 4: "wall.png"}, {1: 8, 4: "fill.png"}, {1: 9, 4: "unused.png"}]})
    background, fill, _ = (document.add(kind, {}, files=[file]) for kind, file in ((9, 7), (2025, 8), (2025, 9)))
    slide = document.add(5, {1: background, 7: document.add(2011, {1: fill})})
    show = document.add(2, {3: {2: document.add(4, {2: slide})}})
    pictures = [(f"Data/{name}.png", picture_of(name)) for name in ("wall", "fill", "unused")]
    assert part("a.key", document.file(1, {2: show}, *pictures)).pages_without_text == 2


def test_struck_out_text_leaves_its_sentence():
    document = Document()
    text = document.text("Within 3060 days", {8: runs((7, document.add(2021, {11: {12: 1}})), (9, None))})
    found = part("a.pages", document.file(10000, {4: text}))
    assert (flow(found), placed(found)[-1]) == ("Within 60 days", ("struck out", "30", True))


@pytest.mark.parametrize(("labels", "status"), [([3, 3], Status.PARTLY_READ), ([2, 3], Status.INDEXED)])
def test_a_numbered_list_is_counted_and_one_with_bullets_is_whole(labels, status):
    document = Document()
    style = document.add(2023, {1: {3: document.add(2023, {11: labels})}})
    found = part("a.pages", document.file(10000, {4: document.text("Rent", {7: runs((0, style))})}))
    assert (flow(found), found.status) == ("Rent", status)


def test_a_missing_part_is_reported():
    document = Document()
    found = part("a.pages", document.file(10000, {4: document.text("Kept\ufffc", {9: runs((4, Reference(999)))})}))
    assert (flow(found), found.status) == ("Kept", Status.PARTLY_READ)


def test_a_document_from_before_2013():
    index = """<sl:document xmlns:sl="http://developer.apple.com/namespaces/sl" xmlns:sf="f" xmlns:sfa="a">
        <sl:section-prototypes><sf:p>Lorem ipsum</sf:p></sl:section-prototypes>
        <sf:p>Ge<sf:span>bühr</sf:span><sf:tab/>due<sf:ghost-text>Dolor</sf:ghost-text></sf:p>
        <sf:grid sf:numcols="3"><sf:datasource>
            <sf:t><sf:ct sfa:s="Bolt"/></sf:t><sf:g/><sf:f><sf:r><sf:rn sf:v="500"/></sf:r></sf:f>
        </sf:datasource></sf:grid></sl:document>"""
    found = part("a.pages", zip_of(("index.xml", index), ("buildVersionHistory.plist", "")))
    assert [block.text.strip() for block in found.blocks] == ["Gebühr\tdue", "Bolt\t\t500"]
    assert part("index.xml", index.encode()).blocks == found.blocks


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (zip_of(("Index/Document.iwa", "cipher"), (".iwph", "hint")), "password-protected"),
        (zip_of(("Index/Document.iwa", "\0\5\0\0junk!")), "damaged (its contents cannot be unpacked)"),
        (b"A licence key", ""),
    ],
    ids=["locked", "damaged", "text"],
)
def test_other_files_named_key(data, reason):
    assert part("a.key", data).reason == reason
