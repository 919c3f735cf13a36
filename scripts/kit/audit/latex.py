"""Writes a document as LaTeX, with the default fonts, which draw an accent apart from its letter."""

import re

from kit.audit import pictures
from kit.audit.documents import Number, Picture, Table

_PREAMBLE = r"""
\usepackage[paperwidth=17cm,paperheight=11cm,margin=2cm]{geometry}
\usepackage{graphicx,array,longtable,lineno}
\usepackage[expansion=false]{microtype}
\pagestyle{myheadings}\markright{Draft copy}
\newcommand\struck[1]{\sbox0{#1}\rlap{\rule[.5ex]{\wd0}{.4pt}}\usebox0}
\newcommand\initial[1]{\sbox0{\scalebox{3}{#1}\,}\noindent\hangindent\wd0\hangafter-2
  \llap{\smash{\lower\baselineskip\copy0}}}
\sloppy
"""
_COMMANDS = {
    "bold": "textbf",
    "raised": "textsuperscript",
    "lowered": "textsubscript",
    "struck": "struck",
    "spaced": "textls[200]",
    "note": "footnote",
}


def source(document, folder):
    """The document's pictures are written to the folder."""
    options = "[twocolumn]" if document.layout == "columns" else ""
    numbers = r"\linenumbers" if document.layout == "line-numbers" else ""
    blocks = []
    for index, block in enumerate(document.blocks):
        if isinstance(block, Picture):
            file = folder / f"{document.name}-{index}.png"
            file.write_bytes(pictures.pasted(block, document.script))
            blocks.append(rf"\includegraphics[width={pictures.WIDTH_CM}cm]{{{file.name}}}")
        else:
            blocks.append(_table(block) if isinstance(block, Table) else _paragraph(block))
    body = "\n\n".join(blocks)
    return rf"\documentclass{options}{{article}}{_PREAMBLE}\begin{{document}}{numbers} {body}\end{{document}}"


def _paragraph(paragraph):
    text = "".join(map(_run, paragraph.runs))
    if paragraph.style == "spaced":
        return rf"\begin{{center}}\textls[300]{{{text}}}\end{{center}}"
    return rf"\initial{{{text[0].upper()}}}{text[1:]}" if paragraph.style == "initial" else text


def _run(run):
    return f"\\{_COMMANDS[run.style]}{{{_escaped(run.text)}}}" if run.style else _escaped(run.text)


def _table(table):
    bar, rule = ("|", r"\hline") if table.ruled else ("", "")
    words = r">{\raggedright\arraybackslash}p{3.2cm}"
    rows = (" & ".join(_escaped(cell.text if isinstance(cell, Number) else cell) for cell in row) for row in table.rows)
    body = "".join(rf"{row}\\{rule} " for row in rows)
    return rf"\begin{{longtable}}{{{bar}{bar.join((words, 'r', 'r', words))}{bar}}}{rule} {body}\end{{longtable}}"


def _escaped(text):
    return re.sub("[$%&#_]", r"\\\g<0>", text)
