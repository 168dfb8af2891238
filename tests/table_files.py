"""Small files for the readers' tests."""

import zipfile
from xml.sax.saxutils import escape

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'


def text_file(folder, text, name="file.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def _cell(place, value):
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{int(value)}</v></c>'
    if value == "#DIV/0!":
        return f'<c r="{place}" t="e"><v>{value}</v></c>'
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'


def _sheet(rows):
    if not isinstance(rows, str):
        rows = "".join(
            f'<row r="{number}">'
            + "".join(_cell(f"{chr(65 + column)}{number}", value) for column, value in enumerate(row))
            + "</row>"
            for number, row in enumerate(rows, 1)
        )
    return f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>"


def workbook_file(folder, **sheets):
    """An xlsx file. Each sheet is a list of rows of up to 26 cells, or the XML of its rows."""
    path = folder / "book.xlsx"
    numbered = list(enumerate(sheets, 1))
    titles = "".join(f'<sheet name="{title}" sheetId="{n}" r:id="r{n}"/>' for n, title in numbered)
    link = '<Relationship Id="r{}" Type="' + _LINKS + '/{}" Target="{}"/>'
    links = "".join(link.format(n, "worksheet", f"worksheets/sheet{n}.xml") for n, _ in numbered)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", _PACKAGE.format(link.format(0, "officeDocument", "xl/workbook.xml")))
        book.writestr("xl/workbook.xml", f'<workbook {_MAIN} xmlns:r="{_LINKS}"><sheets>{titles}</sheets></workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", _PACKAGE.format(links))
        for number, title in numbered:
            book.writestr(f"xl/worksheets/sheet{number}.xml", _sheet(sheets[title]))
    return path
