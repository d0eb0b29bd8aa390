"""Checks a report as the service that reads it would, and prints what that service would show.

usage: check.py sarif FILE SCHEMA | junit FILE | xml FILE
"""

import json
import sys
from xml.etree import ElementTree


def sarif(path: str, schema_path: str) -> None:
    import jsonschema

    with open(path, encoding="utf-8") as log, open(schema_path, encoding="utf-8") as schema:
        jsonschema.validate(json.load(log), json.load(schema))


def junit(path: str) -> None:
    suite = ElementTree.parse(path).find("testsuite")
    cases = suite.findall("testcase")
    assert len({case.get("name") for case in cases}) == len(cases) == int(suite.get("tests")) > 0
    assert len(suite.findall("*/failure")) == int(suite.get("failures"))
    assert len(suite.findall("*/error")) == int(suite.get("errors"))
    for case in cases:
        print("case", case.get("name"), "->", " ".join(child.tag for child in case) or "pass")
        for child in case:
            print(child.get("message", ""), child.text)


def xml(path: str) -> None:
    root = ElementTree.parse(path).getroot()
    print(*(child.tag for child in root))
    for error in root.iter("error"):
        assert error.find("stack/frame/ip") is not None
        print(error.findtext("kind"), error.findtext("what") or error.findtext("xwhat/text"))
        for frame in error.find("stack"):
            print(" ", *(frame.findtext(tag) for tag in ("fn", "file", "line")))
    for pair in root.find("suppcounts"):
        print("suppressed", pair.findtext("count"), pair.findtext("name"))


if __name__ == "__main__":
    {"sarif": sarif, "junit": junit, "xml": xml}[sys.argv[1]](*sys.argv[2:])
