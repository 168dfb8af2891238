"""Small QTI files, written from the specifications, for the tests and the benchmark."""

import re
from zipfile import ZIP_DEFLATED, ZipFile

from tailorcat.formats.banks import inspect_bank

PNG = b"\x89PNG\r\n\x1a\n"


def zipped(path, files):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def read(folder, content):
    """A text is one loose file, and a dict is a zip."""
    if isinstance(content, dict):
        return inspect_bank(zipped(folder / "bank.zip", content))
    (folder / "bank.xml").write_text(content, encoding="utf-8")
    return inspect_bank(folder / "bank.xml")


def only(folder, content):
    bank = read(folder, content)
    assert not bank.skipped
    (item,) = bank
    return item.question


def keys(question):
    return [option.text.source for option in question.options if option.correct]


def material(words):
    return f'<material><mattext texttype="text/html"><![CDATA[{words}]]></mattext></material>'


def labels(cardinality="Single", names="abc", shuffle="No"):
    each = "".join(f'<response_label ident="{name}">{material(name.upper())}</response_label>' for name in names)
    choice = f'<render_choice shuffle="{shuffle}">{each}</render_choice>'
    return f'<response_lid ident="r" rcardinality="{cardinality}">{choice}</response_lid>'


def blank(kind="String"):
    return (
        f'<response_str ident="r"><render_fib fibtype="{kind}"><response_label ident="x"/></render_fib></response_str>'
    )


def var(value, test="varequal", more=""):
    return f'<{test} respident="r" {more}>{value}</{test}>'


def when(test, score=100, action="Set", more="", shows=""):
    change = "" if score is None else f'<setvar action="{action}">{score}</setvar>'
    link = f'<displayfeedback linkrefid="{shows}"/>' * bool(shows)
    return f"<respcondition {more}><conditionvar>{test}</conditionvar>{change}{link}</respcondition>"


def old_item(response, conditions, text="Which?", ident="q", after="", more="", **fields):
    entries = "".join(
        f"<qtimetadatafield><fieldlabel>{name}</fieldlabel><fieldentry>{value}</fieldentry></qtimetadatafield>"
        for name, value in fields.items()
    )
    return (
        f'<item ident="{ident}" {more}><itemmetadata><qtimetadata>{entries}</qtimetadata></itemmetadata>'
        f"<presentation>{material(text)}{response}</presentation><resprocessing>{conditions}</resprocessing>{after}</item>"
    )


def quiz(*items, ident="z"):
    namespace = 'xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2"'
    body = f'<assessment ident="{ident}" title="Quiz"><section ident="root">{"".join(items)}</section></assessment>'
    return f"<questestinterop {namespace}>{body}</questestinterop>"


def choices(most=1, names="abc"):
    each = "".join(f'<simpleChoice identifier="{name}">{name.upper()}</simpleChoice>' for name in names)
    return f'<choiceInteraction responseIdentifier="R" shuffle="true" maxChoices="{most}">{each}</choiceInteraction>'


ENTRY = '<p><textEntryInteraction responseIdentifier="R"/></p>'


def new_item(body, correct=(), kind="identifier", cardinality="single", mapping="", rules="", after="", ident="q"):
    values = "".join(f"<value>{value}</value>" for value in correct)
    return (
        f'<assessmentItem xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1" identifier="{ident}" title="A question">'
        f'<responseDeclaration identifier="R" cardinality="{cardinality}" baseType="{kind}">'
        f"<correctResponse>{values}</correctResponse>{mapping}</responseDeclaration>"
        '<outcomeDeclaration identifier="SCORE" cardinality="single" baseType="float"/>'
        f"<itemBody>{body}</itemBody><responseProcessing>{rules}</responseProcessing>{after}</assessmentItem>"
    )


def in_version_3(xml):
    """QTI 3 hyphenates the names of 2.x, and puts `qti-` before each element that is not HTML's or MathML's."""

    def hyphenated(name):
        return re.sub("[A-Z]", lambda capital: "-" + capital[0].lower(), name)

    def element(found):
        html = found[2] in ("p", "div", "b", "img", "object", "math", "mi", "audio")
        return found[0] if html else f"{found[1]}qti-{hyphenated(found[2])}"

    xml = re.sub(r"(</?)([A-Za-z]+)", element, xml.replace("imsqti_v2p1", "imsqtiasi_v3p0"))
    return re.sub(r' [A-Za-z]+="', lambda found: hyphenated(found[0]), xml)
