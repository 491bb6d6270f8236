from pathlib import Path

import pytest

from labeltrust import LabeltrustError, label_config
from labeltrust.studio.config import read_config

TWO = '<Choice value="a"/><Choice value="b"/>'


def config_of(body):
    return read_config({"id": 1, "label_config": f'<View><Text name="t" value="$t"/>{body}</View>'})


@pytest.mark.parametrize(("name", "questions"), [("sentiment", 1), ("sentiment_six", 6)])
def test_the_shipped_configs_ask_the_papers_question(name, questions):
    xml = label_config.read(name)
    assert xml == (Path(__file__).parents[2] / "label_config" / f"{name}.xml").read_text()
    options = read_config({"id": 1, "label_config": xml}).options
    assert list(options.values()) == [["negative", "neutral", "positive", "spam", "incoherent"]] * questions


@pytest.mark.parametrize(
    ("tag", "why"),
    [
        (f'<Choices name="q" toName="t" choice="Multiple">{TWO}</Choices>', "multi-select"),
        (f'<Choices name="q" toName="t" perregion="true">{TWO}</Choices>', "per-region"),
        (f'<Repeater on="$xs"><Choices name="q" toName="t">{TWO}</Choices></Repeater>', "Repeater"),
        ('<Choices name="q" toName="t" value="$options"/>', "each task"),
        ('<Choices name="q" toName="t"><Choice value="flag"/></Choices>', "tick box"),
        (f'<Choices name="q" toName="q">{TWO}</Choices>', "toName"),
    ],
)
def test_other_choices_are_named_and_left_out_or_refused_when_alone(tag, why):
    config = config_of(f'{tag}<!-- a comment --><Choices name="good" toName="t">{TWO}</Choices>')
    assert (list(config.questions), why in config.left_out["q"]) == (["good"], True)
    with pytest.raises(LabeltrustError, match=why):
        config_of(tag)


def test_a_questions_text_follows_its_template():
    body = f'<Text name="u" value="Title: $post.title."/><Choices name="q" toName="u">{TWO}</Choices>'
    assert config_of(body).questions["q"].text_in({"post": {"title": "Hi"}}) == "Title: Hi."


def test_a_key_may_hold_a_hyphen():
    body = f'<Text name="u" value="$my-text"/><Choices name="q" toName="u">{TWO}</Choices>'
    assert config_of(body).questions["q"].text_in({"my-text": "Hi"}) == "Hi"


def test_a_reviewer_knows_a_question_by_its_header_where_it_has_one_of_its_own():
    first, second = (f'<Choices name="{name}" toName="t">{TWO}</Choices>' for name in "pq")
    config = config_of(f'<Header value="Is it about $topic?"/>{first}{second}')
    assert config.captions({"topic": "rain"}) == {"p": "Is it about rain?", "q": "q"}


def test_a_link_to_a_text_is_not_its_text():
    body = f'<Text name="u" value="$link" valueType="url"/><Choices name="q" toName="u">{TWO}</Choices>'
    assert config_of(body).questions["q"].text_in({"link": "s3://a/b.txt"}) is None
