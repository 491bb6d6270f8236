"""A project's labelling config: its questions, and the review project's version of it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from lxml import etree

from labeltrust.errors import LabeltrustError

REASON_KEY = "labeltrust_reason"
VOTES_KEY = "labeltrust_votes"

_VARIABLE = re.compile(r"\$([\w.]*\w)")
_TEXT_TAGS = ("text", "hypertext", "paragraphs")
_REASON = f"""
<View style="margin-bottom: 8px; padding: 8px; border: 1px solid #0072b2; border-radius: 6px">
  <Text name="{REASON_KEY}" value="${REASON_KEY}"/>
</View>"""
_VOTES = f"""
<View style="margin-top: 16px; max-width: 480px">
  <Header value="The votes" size="5"/>
  <Table name="{VOTES_KEY}" value="${VOTES_KEY}"/>
</View>"""


@dataclass(frozen=True)
class Question:
    """One single-choice `<Choices>` tag.

    options: what a result holds for each option (its alias, if it has one), and what people see for it.
    text: the template of the text that the question is about, such as "$tweet"; None for an image or a sound.
    is_conditional: whether the page shows it only after some other answer.
    header: the template of the last `<Header>` above it, unless another question stands between them.
    """

    name: str
    to_name: str
    options: dict[str, str]
    text: str | None
    is_conditional: bool
    header: str | None

    def result(self, label: str) -> dict[str, Any]:
        """Return `label` as an item of an annotation's or a prediction's result."""
        return {"from_name": self.name, "to_name": self.to_name, "type": "choices", "value": {"choices": [label]}}

    def text_in(self, data: Mapping[str, Any]) -> str | None:
        return _filled(self.text, data) if self.text else None


@dataclass(frozen=True)
class Config:
    """questions: by name. left_out: the other `<Choices>` tags, each with why it is not scored."""

    xml: str
    questions: dict[str, Question]
    left_out: dict[str, str]

    @property
    def options(self) -> dict[str, list[str]]:
        return {name: list(question.options) for name, question in self.questions.items()}

    @property
    def spellings(self) -> dict[str, dict[str, str]]:
        """For each question, the label that each text stands for: its own, or what people see for it."""
        return {
            name: {shown: label for label, shown in each.options.items()} | {label: label for label in each.options}
            for name, each in self.questions.items()
        }

    def data_keys(self) -> dict[str, bool]:
        """Return the keys that the server demands of an imported task, and whether each is shown as plain text."""
        keys = {}
        for tag in _tags(_parse(self.xml)):
            value = tag.get("value", "") if tag.get("name") else ""
            if (found := re.match(r"\$([^[]+)$", value) or re.search(r"\$(\w+)", value)) and "[" not in value:
                keys[found[1]] = _text(tag) is not None
        return keys

    def variables(self) -> list[str]:
        """Return every data key that the page shows."""
        return list(dict.fromkeys(_VARIABLE.findall(" ".join(tag.get("value", "") for tag in _tags(_parse(self.xml))))))

    def captions(self, data: Mapping[str, Any]) -> dict[str, str]:
        """Return what a reviewer knows each question by: the start of its header, or its name if those are alike."""
        headers = [
            shorten(_filled(each.header or name, data), 48, placeholder="…") for name, each in self.questions.items()
        ]
        return dict(zip(self.questions, headers if len(set(headers)) == len(headers) else self.questions, strict=True))

    def for_review(self) -> str:
        """Return the same page between the reason and the votes, with nothing required and nothing ticked."""
        root = _parse(self.xml)
        for tag in _tags(root):
            for name in [name for name in tag.attrib if name.lower() in ("required", "selected")]:
                del tag.attrib[name]
        page = etree.Element("View")
        page.extend([_parse(_REASON), root, _parse(_VOTES)])
        etree.indent(page)
        return etree.tostring(page, encoding="unicode")


def read_config(project: Mapping[str, Any]) -> Config:
    """Return the config of `project`, or refuse one that has no question to score."""
    root = _parse(project["label_config"] or "<View/>")
    by_name = {tag.get("name"): tag for tag in _tags(root)}
    questions, left_out = {}, {}
    for tag in _tags(root, "choices"):
        name, about = tag.get("name"), [each.strip() for each in tag.get("toName", "").split(",")]
        if why := _why_not(tag, by_name.get(about[0])):
            left_out[name] = why
        else:
            text = " ".join(filter(None, (_text(by_name.get(each)) for each in about))) or None
            is_conditional = any(_get(each, "visibleWhen") for each in [tag, *tag.iterancestors()])
            questions[name] = Question(name, about[0], _options(tag), text, is_conditional, _header(tag))
    if not questions:
        found = "".join(f" '{name}' is {why}." for name, why in left_out.items())
        raise LabeltrustError(
            f"The labelling config of project {project['id']} has no single-choice question.{found}\n"
            'Add a <Choices choice="single"> tag with two or more <Choice> tags under Settings, Labeling Interface.'
        )
    return Config(project["label_config"], questions, left_out)


def _why_not(choices: etree._Element, about: etree._Element | None) -> str | None:
    reasons = {
        "multi-select": _get(choices, "choice") == "multiple",
        "per-region": "true" in (_get(choices, "perRegion"), _get(choices, "perItem")),
        "inside a <Repeater>": any(_kind(tag) == "repeater" for tag in choices.iterancestors()),
        "given its options by each task": bool(choices.get("value")),
        "nested": _get(choices, "allowNested") == "true",
        "a lone tick box": len(_options(choices)) < 2,
        "about no tag that shows data (see its toName)": about is None or _kind(about) == "choices",
    }
    return next((why for why, holds in reasons.items() if holds), None)


def _options(choices: etree._Element) -> dict[str, str]:
    shown = [(tag, tag.get("value") or (tag.text or "").strip()) for tag in _tags(choices, "choice")]
    return {tag.get("alias") or value: value for tag, value in shown}


def _text(tag: etree._Element | None) -> str | None:
    if tag is None or _kind(tag) not in _TEXT_TAGS or _get(tag, "valueType") == "url":
        return None
    return tag.get("value")


def _header(choices: etree._Element) -> str | None:
    above = [tag for tag in choices.xpath("preceding::*") if _kind(tag) in ("header", "choices")]
    return above[-1].get("value") or above[-1].text if above and _kind(above[-1]) == "header" else None


def _filled(template: str, data: Mapping[str, Any]) -> str:
    if template.startswith("$") and template[1:] in data:  # a key that stands alone may hold any character
        return str(data[template[1:]] or "")
    return _VARIABLE.sub(lambda found: _look_up(data, found[1]), template)


def _look_up(data: Any, path: str) -> str:
    for key in path.split("."):
        data = data.get(key) if isinstance(data, Mapping) else None
    return "" if data is None else str(data)


def _parse(xml: str) -> etree._Element:
    return etree.fromstring(xml.strip().encode(), etree.XMLParser(resolve_entities=False, remove_blank_text=True))


def _tags(root: etree._Element, *kinds: str) -> Iterator[etree._Element]:
    return (tag for tag in root.iter(etree.Element) if not kinds or _kind(tag) in kinds)


def _kind(tag: etree._Element) -> str:
    return tag.tag.lower()


def _get(tag: etree._Element, name: str) -> str:
    """Return a switch's value in lower case. The labelling page ignores the case of both name and value."""
    return next((value.lower() for key, value in tag.attrib.items() if key.lower() == name.lower()), "")
