"""The JUnit report: one test case for each result, failing exactly where the exit code does."""

from __future__ import annotations

from typing import TextIO
from xml.etree import ElementTree

from ..results import Result
from . import wording
from .model import Report
from .plain import Writer, joined


def _case(report: Report, result: Result) -> ElementTree.Element:
    writer = Writer()
    attributes = {
        "name": f"{result.id} {result.title}".rstrip(),
        "classname": result.chapter or result.file or "eqverify",
        "file": result.file,
        "line": result.line,
    }
    case = ElementTree.Element("testcase", {key: wording.visible(str(v)) for key, v in attributes.items() if v})
    if report.counts_against(result):
        tag = "error" if result.status == "error" else "failure"
    elif result.status in ("pass", "erratum"):
        tag = "system-out"
    else:
        tag = "skipped"
    details = joined(writer.trouble(result))
    if tag != "system-out":
        first = next(iter(wording.troubles(result)), None)
        message = wording.visible(writer.prose(wording.outcome(first))) if first else "nothing to check"
        ElementTree.SubElement(case, tag, message=message, type=result.status).text = details
    elif details:
        ElementTree.SubElement(case, tag).text = details
    return case


def write(report: Report, stream: TextIO) -> None:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=f"eqverify {report.command}")
    suite.extend([_case(report, result) for result in report])
    suite.set("tests", str(len(suite)))
    for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    stream.write(ElementTree.tostring(root, "us-ascii", xml_declaration=True).decode("ascii") + "\n")
