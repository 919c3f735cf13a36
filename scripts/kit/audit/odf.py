"""Writes a document as flat OpenDocument XML, for LibreOffice to lay out and save in other formats."""

from base64 import b64encode
from xml.sax.saxutils import escape

from kit.audit import pictures
from kit.audit.documents import Number, Paragraph, Picture, Table

_NAMESPACES = {
    **{name: name for name in ("office", "style", "text", "table")},
    "draw": "drawing",
    "number": "datastyle",
    "fo": "xsl-fo-compatible",
    "svg": "svg-compatible",
}
_SPANS = {
    "bold": 'fo:font-weight="bold" style:font-weight-asian="bold" style:font-weight-complex="bold"',
    "raised": 'style:text-position="super 58%"',
    "lowered": 'style:text-position="sub 58%"',
    "struck": 'style:text-line-through-style="solid" style:text-line-through-type="single"',
    "spaced": 'fo:letter-spacing="2.5pt"',
}
_NUMBER = (
    '<number:number number:decimal-places="{0}" number:min-decimal-places="{0}" number:min-integer-digits="{1}" {2}/>'
)
_GROUPED = 'number:grouping="true"'
_NUMBER_FORMATS = {
    "{:.0f}": ("number", _NUMBER.format(0, 1, "")),
    "{:,.0f}": ("number", _NUMBER.format(0, 1, _GROUPED)),
    "{:,.2f}": ("number", _NUMBER.format(2, 1, _GROUPED)),
    "{:08.0f}": ("number", _NUMBER.format(0, 8, "")),
    "{:.0f}%": ("percentage", _NUMBER.format(0, 1, "") + "<number:text>%</number:text>"),
    "${:,.0f}": ("number", "<number:text>$</number:text>" + _NUMBER.format(0, 1, _GROUPED)),
    "${:,.2f}": ("number", "<number:text>$</number:text>" + _NUMBER.format(2, 1, _GROUPED)),
    "£{:,.2f}": ("number", "<number:text>£</number:text>" + _NUMBER.format(2, 1, _GROUPED)),
}
_WRAPPED = '<style:table-cell-properties fo:wrap-option="wrap" fo:padding="0.1cm" fo:border="{}"/>'
_RULE = "0.5pt solid #000000"
_COLUMNS = '<style:columns fo:column-count="2" fo:column-gap="0.7cm"/>'
_LINE_NUMBERS = (
    '<text:linenumbering-configuration text:number-lines="true" text:offset="0.5cm" style:num-format="1" '
    'text:number-position="left" text:increment="1"/>'
)
_HEADER_AND_FOOTER = (
    "<style:header><text:p>Draft copy</text:p></style:header>"
    '<style:footer><text:p><text:page-number text:select-page="current"/></text:p></style:footer>'
)


def text(document):
    body = "".join(_text_block(block, document.script) for block in document.blocks)
    return _file(document, "text", body)


def sheet(document):
    table, *others = document.blocks
    shapes = "".join(_frame(picture, document.script, 'svg:x="1cm" svg:y="7cm"') for picture in others)
    shapes = f"<table:shapes>{shapes}</table:shapes>" if shapes else ""
    return _file(document, "spreadsheet", _table(table, _sheet_cell, shapes))


def slides(document):
    pages = (_slide(block, document.script) for block in document.blocks)
    body = "".join(f'<draw:page draw:master-page-name="Standard">{page}</draw:page>' for page in pages)
    return _file(document, "presentation", body)


def _file(document, kind, body):
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for prefix, name in _NAMESPACES.items()
    )
    numbering = _LINE_NUMBERS if document.layout == "line-numbers" else ""
    margins = _HEADER_AND_FOOTER if kind == "text" else ""
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {namespaces} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:styles>{numbering}</office:styles>"
        f"<office:automatic-styles>{_page_layout(document, kind)}{_styles(document.script)}</office:automatic-styles>"
        f'<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">{margins}'
        "</style:master-page></office:master-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def _page_layout(document, kind):
    # Text is set on low pages, so that a short document has many page breaks.
    width, height = (17, 11) if kind == "text" and document.layout != "scan" else (21, 22)
    columns = _COLUMNS if document.layout == "columns" else ""
    direction = "rl-tb" if document.script.from_right else "lr-tb"
    return (
        f'<style:page-layout style:name="page"><style:page-layout-properties fo:page-width="{width}cm" '
        f'fo:page-height="{height}cm" fo:margin="1.5cm" style:writing-mode="{direction}">{columns}'
        "</style:page-layout-properties>"
        '<style:header-style><style:header-footer-properties fo:margin-bottom="0.5cm"/></style:header-style>'
        '<style:footer-style><style:header-footer-properties fo:margin-top="0.5cm"/></style:footer-style>'
        "</style:page-layout>"
    )


def _style(name, family, properties, attributes=""):
    return f'<style:style style:name="{name}" style:family="{family}" {attributes}>{properties}</style:style>'


def _styles(script):
    font = " ".join(f'style:font-family-{kind}="{script.font}"' for kind in ("asian", "complex"))
    font += ' fo:font-family="Liberation Serif" fo:font-size="11pt" style:font-size-asian="11pt"'
    font += ' style:font-size-complex="11pt"'
    if script.name != "latin":
        font += f' style:language-{"asian" if script.name == "chinese" else "complex"}="{script.language}"'

    def paragraph(name, alignment, inner="", letters=""):
        layout = f'fo:text-align="{alignment}" fo:margin-bottom="0.2cm"'
        layout += f' style:writing-mode="{"rl-tb" if script.from_right else "lr-tb"}"'
        properties = f"<style:paragraph-properties {layout}>{inner}</style:paragraph-properties>"
        return _style(name, "paragraph", f"{properties}<style:text-properties {font} {letters}/>")

    styles = [
        paragraph("p", "justify"),
        paragraph("p-cell", "start"),
        paragraph("p-spaced", "center", letters='fo:letter-spacing="4pt"'),
        paragraph("p-initial", "justify", '<style:drop-cap style:lines="3" style:distance="0.1cm"/>'),
        _style("column", "table-column", '<style:table-column-properties style:column-width="3.5cm"/>'),
        _style("ruled", "table-cell", _WRAPPED.format(_RULE)),
        _style("open", "table-cell", _WRAPPED.format("none")),
        _style("frame", "graphic", '<style:graphic-properties draw:fill="none" draw:stroke="none"/>'),
    ]
    styles += [_style(name, "text", f"<style:text-properties {look}/>") for name, look in _SPANS.items()]
    for index, (kind, parts) in enumerate(_NUMBER_FORMATS.values()):
        styles.append(f'<number:{kind}-style style:name="n{index}">{parts}</number:{kind}-style>')
        styles.append(_style(f"c{index}", "table-cell", _WRAPPED.format(_RULE), f'style:data-style-name="n{index}"'))
    return "".join(styles)


def _text_block(block, script):
    if isinstance(block, Table):
        return _table(block, _text_cell)
    if isinstance(block, Picture):
        return f"""<text:p>{_frame(block, script, 'text:anchor-type="as-char"')}</text:p>"""
    return _paragraph(block)


def _slide(block, script):
    place = 'svg:x="2cm" svg:y="2cm"'
    if isinstance(block, Picture):
        return _frame(block, script, place)
    is_text = isinstance(block, Paragraph)
    content = f"<draw:text-box>{_paragraph(block)}</draw:text-box>" if is_text else _table(block, _text_cell)
    return f'<draw:frame draw:style-name="frame" {place} svg:width="14cm" svg:height="8cm">{content}</draw:frame>'


def _paragraph(paragraph):
    style = f"p-{paragraph.style}" if paragraph.style else "p"
    return f'<text:p text:style-name="{style}">{"".join(map(_run, paragraph.runs))}</text:p>'


def _run(run):
    if run.style == "note":
        body = f'<text:note-body><text:p text:style-name="p-cell">{escape(run.text)}</text:p></text:note-body>'
        return f'<text:note text:note-class="footnote"><text:note-citation/>{body}</text:note>'
    return f'<text:span text:style-name="{run.style}">{escape(run.text)}</text:span>' if run.style else escape(run.text)


def _table(table, write_cell, shapes=""):
    style = "ruled" if table.ruled else "open"
    rows = ("".join(write_cell(cell, style) for cell in row) for row in table.rows)
    columns = '<table:table-column table:style-name="column"/>' * len(table.rows[0])
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    return f"<table:table>{shapes}{columns}{body}</table:table>"


def _text_cell(cell, style):
    shown = escape(cell.text if isinstance(cell, Number) else cell)
    content = f'<text:p text:style-name="p-cell">{shown}</text:p>' if shown else ""
    return f'<table:table-cell table:style-name="{style}">{content}</table:table-cell>'


def _sheet_cell(cell, style):
    if not isinstance(cell, Number):
        return _text_cell(cell, style)
    kind, value = ("percentage", cell.value / 100) if cell.format.endswith("%") else ("float", cell.value)
    index = list(_NUMBER_FORMATS).index(cell.format)
    return f'<table:table-cell table:style-name="c{index}" office:value-type="{kind}" office:value="{value}"/>'


def _frame(picture, script, place):
    size = f'svg:width="{pictures.WIDTH_CM}cm" svg:height="{pictures.LINE_CM * len(picture.lines):.1f}cm"'
    data = b64encode(pictures.pasted(picture, script)).decode()
    image = f"<draw:image><office:binary-data>{data}</office:binary-data></draw:image>"
    return f"<draw:frame {place} {size}>{image}</draw:frame>"
