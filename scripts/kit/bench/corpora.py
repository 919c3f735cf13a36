"""Seeded inputs, made once in the work folder from the public sample text."""

import json
import random
import string
from functools import cache, wraps
from pathlib import Path

from kit.contracts import write_pdf
from kit.samples import DATA

CONTRACTS, OFFICE = DATA / "contracts" / "pdf", DATA / "office" / "files"
_FILE_CHARACTERS, _FILES_IN_FOLDER = 3000, 500
_RARE_WORDS, _RARE_WORDS_IN_FILE = 200_000, 6


def _made_once(write):
    """Turns `write(folder, *arguments)` into `made(work, *arguments)`, which returns the folder."""

    @wraps(write)
    def made(work, *arguments):
        folder = work / "-".join([write.__name__, *map(str, arguments)])
        if not folder.exists():
            unfinished = folder.with_suffix(".unfinished")
            unfinished.mkdir(exist_ok=True)
            write(unfinished, *arguments)
            unfinished.rename(folder)
        return folder

    return made


@cache
def contract_text():
    return "\n".join(path.read_text("utf-8") for path in sorted((DATA / "contracts" / "txt").iterdir()))


def excerpt(rng, characters=_FILE_CHARACTERS):
    text = contract_text()
    start = text.index(" ", rng.randrange(len(text) - 2 * characters))
    return text[start + 1 : text.rindex(" ", start, start + characters)]


@_made_once
def tree(folder, files):
    rng = random.Random(1)
    rare = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(6, 10))) for _ in range(_RARE_WORDS)]
    for number in range(files):
        path = folder / f"d{number // _FILES_IN_FOLDER}" / f"f{number % _FILES_IN_FOLDER}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"{excerpt(rng)}\n{' '.join(rng.choices(rare, k=_RARE_WORDS_IN_FILE))}\n", "utf-8")


@_made_once
def other_tree(folder, files):
    """Of text that has nothing to do with the contracts: that of the office files and the reports."""
    from searchmcp.extract.driver import extract
    from searchmcp.extract.source import Source

    samples = sorted([*filter(Path.is_file, OFFICE.rglob("*")), *(DATA / "reports").glob("*.pdf")])
    parts = (part for file in samples for part in extract(Source(file.name, str(file), file.stat().st_size)))
    text = "\n".join(block.text for part in parts for block in part.blocks if block.unit == "line" and not block.aside)
    rng = random.Random(7)
    for number in range(files):
        path = folder / f"d{number // _FILES_IN_FOLDER}" / f"f{number % _FILES_IN_FOLDER}.txt"
        path.parent.mkdir(exist_ok=True)
        start = rng.randrange(len(text) - _FILE_CHARACTERS)
        path.write_text(f"{text[start : start + _FILE_CHARACTERS]}\nNote {number}\n", "utf-8", "replace")


@_made_once
def distinct_office(folder, copies):
    """Each copy has bytes of its own, so that none is known from another."""
    import zipfile

    for number in range(copies):
        for original in filter(Path.is_file, OFFICE.rglob("*")):
            file = folder / str(number) / original.relative_to(OFFICE)
            file.parent.mkdir(parents=True, exist_ok=True)
            is_package = original.read_bytes().startswith(b"PK")
            file.write_bytes(original.read_bytes() + (b"" if is_package else b"\n" * (number + 1)))
            if is_package:
                with zipfile.ZipFile(file, "a") as package:
                    package.comment = b"copy %d" % number


def sentences(language):
    lines = (DATA / "languages" / f"{language}.jsonl").read_text("utf-8").rstrip("\n").split("\n")
    return [json.loads(line)["text"] for line in lines]


@_made_once
def prose(folder, language, megabytes):
    """Files of 20 KB in that language."""
    rng, pool = random.Random(2), None if language == "en" else sentences(language)
    for number in range(50 * megabytes):
        text = "\n".join(rng.choices(pool, k=400)) if pool else excerpt(rng, 21_000)
        (folder / f"{number}.txt").write_text(text.encode()[:20_000].decode(errors="ignore"), "utf-8")


@_made_once
def long_pdf(folder, pages):
    rng = random.Random(3)
    write_pdf(folder / "long.pdf", *(" ".join(excerpt(rng).split()) for _ in range(pages)))


@_made_once
def sheet_of_numbers(folder, rows):
    """An XLSX file of ten columns."""
    import zipfile

    rng, office = random.Random(4), "http://schemas.openxmlformats.org"
    main, links = f"{office}/spreadsheetml/2006/main", f"{office}/officeDocument/2006/relationships"

    def related(kind, target):
        link = f'<Relationship Id="rId1" Type="{links}/{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{office}/package/2006/relationships">{link}</Relationships>'

    def row(number):
        cells = (f'<c r="{column}{number}"><v>{rng.randrange(10**8) / 100}</v></c>' for column in "ABCDEFGHIJ")
        return f'<row r="{number}">{"".join(cells)}</row>'

    sheets = '<sheets><sheet name="Numbers" sheetId="1" r:id="rId1"/></sheets>'
    cells = f'<dimension ref="A1:J{rows}"/><sheetData>{"".join(map(row, range(1, rows + 1)))}</sheetData>'
    with zipfile.ZipFile(folder / "numbers.xlsx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("[Content_Types].xml", f'<Types xmlns="{office}/package/2006/content-types"/>')
        package.writestr("_rels/.rels", related("officeDocument", "xl/workbook.xml"))
        package.writestr("xl/workbook.xml", f'<workbook xmlns="{main}" xmlns:r="{links}">{sheets}</workbook>')
        package.writestr("xl/_rels/workbook.xml.rels", related("worksheet", "worksheets/sheet1.xml"))
        package.writestr("xl/worksheets/sheet1.xml", f'<worksheet xmlns="{main}">{cells}</worksheet>')


@_made_once
def mailbox(folder, megabytes):
    rng = random.Random(5)
    with open(folder / "all.mbox", "wb") as mbox:
        while mbox.tell() < megabytes * 1_000_000:
            body = excerpt(rng, 10_000).replace("\nFrom ", "\n>From ")
            headers = f"From: a@example.com\nSubject: Note {mbox.tell()}\nContent-Type: text/plain; charset=utf-8"
            mbox.write(f"From a@example.com Mon Jan  5 09:00:00 2026\n{headers}\n\n{body}\n\n".encode())


@_made_once
def zip_bomb(folder, gigabytes):
    import zipfile

    megabyte = b"all work and no play " * 50_000
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(gigabytes):
            with archive.open(f"{number}.txt", "w") as member:
                for _ in range(1000):
                    member.write(megabyte)
