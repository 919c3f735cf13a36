"""`has:attachment`, `cc:`, `date:`, and what an attachment has of its mail."""

from email.message import EmailMessage

import pytest

from tests.library import Library


def mail(sender, sent, cc=None, attachment=None):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"], message["Date"] = sender, "bob@x.example", "Lease", sent
    if cc:
        message["Cc"] = cc
    message.set_content("Hello")
    if isinstance(attachment, str):
        message.add_attachment(attachment, filename="bill.txt")
    elif attachment:
        message.add_attachment(attachment, filename="forwarded.eml")
    return message


@pytest.fixture(scope="module")
def mails(tmp_path_factory):
    march, may = "10 Mar 2021 12:00 +0000", "10 May 2021 12:00 +0000"
    files = {
        "plain.eml": mail("ann@x.example", march, cc="cy@x.example"),
        "bill.eml": mail("ann@x.example", march, attachment="an invoice"),
        "later.eml": mail("dan@x.example", may, attachment=mail("ann@x.example", march, attachment="old invoice")),
    }
    with Library(tmp_path_factory.mktemp("mails")) as library:
        library.index({name: message.as_bytes() for name, message in files.items()} | {"note.txt": "invoice"})
        yield library


FORWARDED = "later.eml/forwarded.eml"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("has:attachment", ["bill.eml", "later.eml", FORWARDED]),
        ("from:ann -has:attachment", ["plain.eml"]),
        ("from:ann has:attachment date:2021-03", ["bill.eml", FORWARDED]),
        ("cc:cy", ["plain.eml"]),
        ("to:cy", ["plain.eml"]),
        ("cc:bob", []),
        ("date:2021-05-10", ["later.eml"]),
        ("date:>2021-03 hello", ["later.eml"]),
        ("invoice date: 2021-03-01 ~~ 2021-03-31", ["bill.eml/bill.txt", f"{FORWARDED}/bill.txt"]),
        ("invoice from:ann", ["bill.eml/bill.txt", f"{FORWARDED}/bill.txt"]),
        ("invoice from:dan", []),
        ("invoice NOT subject:lease", ["note.txt"]),
        ("from:dan", ["later.eml"]),
    ],
)
def test_mail_fields(mails, query, expected):
    assert mails.found(query) == expected
