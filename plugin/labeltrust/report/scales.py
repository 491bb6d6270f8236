"""Questions that share their options, such as six tweets on a page, are reported together."""

from dataclasses import dataclass

from labeltrust.work import Work

MOST_SCALES = 12


@dataclass(frozen=True)
class Scale:
    """A set of options and the questions that offer it."""

    questions: list[str]
    options: list[str]

    @property
    def name(self) -> str:
        if len(self.questions) <= 3:
            return ", ".join(map(str, self.questions))
        return f"{self.questions[0]} and {len(self.questions) - 1:,} more questions with the same options"


def scales_of(work: Work) -> list[Scale]:
    """Return the project's scales: the first `MOST_SCALES`, which keeps the report of a long survey readable."""
    scales: dict[frozenset[str], Scale] = {}
    for question, options in work.options.items():
        scales.setdefault(frozenset(options), Scale([], list(options))).questions.append(question)
    return list(scales.values())[:MOST_SCALES]
