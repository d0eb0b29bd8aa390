"""Loads JSON records, groups them, and takes them through XML and back."""
import collections
import json
import sys
from xml.etree import ElementTree

with open(sys.argv[1], encoding="utf-8") as file:
    records = json.load(file)
root = ElementTree.Element("records")
for record in records:
    ElementTree.SubElement(root, "record", id=str(record["id"])).text = json.dumps(record)
by_tag = collections.defaultdict(list)
for element in ElementTree.fromstring(ElementTree.tostring(root)):
    record = json.loads(element.text or "")
    for tag in record["tags"]:
        by_tag[tag].append(f"{record['name'].title()} <{element.get('id')}>")
for tag, names in sorted(by_tag.items()):
    print(tag, len(names), min(names))
