"""What a column's name says about its role."""

import re
from dataclasses import dataclass
from functools import cache

from labeltrust.files.table import Table


@dataclass(frozen=True)
class Role:
    """Patterns for the names of one kind of column, the most telling first. They match `words(name)` in full."""

    patterns: tuple[str, ...]

    def among(self, names: list[str]) -> list[str]:
        found = (name for pattern in self.patterns for name in names if re.fullmatch(pattern, words(name)))
        return list(dict.fromkeys(found))

    def first(self, names: list[str]) -> str | None:
        return next(iter(self.among(names)), None)

    def fits(self, name: str) -> bool:
        return bool(self.among([name]))


def _role(*patterns: str) -> Role:
    return Role(patterns)


_ID = "( ?(id|ids|no|nr|num|number|name|key))?"

TEXT = _role("(.* )?(text|sentence|tweet|content|body|message|utterance|headline|title|review|post|prompt)")
TASK = _role(
    f"task{_ID}",
    f"(item|unit|hit|example|sample|instance|doc|document|record|case|subject|object){_ID}",
    "id|uid|uuid|key",
    ".* (id|no|nr|number)",
    f"(image|img|photo|audio|video|clip|file|url|path){_ID}|.* (url|path|file)",
    *TEXT.patterns,
    "question",
)
CERTAIN_ANNOTATOR = _role(
    f"(annotator|worker|rater|coder|labell?er|performer|contributor|turker){_ID}( email)?",
    "(completed|annotated|labell?ed|rated|coded|graded) by",
)
ANNOTATOR = _role(
    *CERTAIN_ANNOTATOR.patterns,
    f"(judge|grader|assessor|evaluator|voter|participant|respondent|reviewer){_ID}",
    f"user{_ID}",
)
LABEL = _role(
    "label", "label (id|name|text|value)", "vote|annotation|judge?ment", "answer|choice|response|rating|output"
)
QUESTION = _role("question( ?(id|name))?|from name|criterion|aspect|dimension|attribute")
GOLD = _role(
    "(gold|golden|gold standard|truth|ground ?truth|gt|expected)( ?(label|answer|class)s?)?",
    "(true|correct|known|reference) ?(label|answer|class)s?",
)
SECONDS = _role("seconds|secs|lead time|duration( s| sec| seconds)?|time (spent|taken)( s)?|work time in seconds")
TIME = _role("(updated|voted|submitted|annotated|created)( at| on)?", "timestamp|datetime|date|time")
STATUS = _role("(assignment )?status")
SKIPPED = _role("skipped|(was )?cancell?ed")
REMARK = _role(r"(.* )?(comment|note|remark|feedback|explanation|justification|rationale)s?( .*)?")
# Columns that can hold the same values as votes do, and yet are nobody's votes.
DERIVED = _role(
    "(.* )?(final|consensus|majority|adjudicated|aggregated?|resolved|agreed|agreement|agree|disagreement)( .*)?",
    "(.* )?(predicted|prediction|pred|confidence|count|total|sum|mean|average|avg|median)( .*)?",
    "mode|mv|n|(n|num) (votes|annotators|raters|labels)|votes|batch|round|fold|split|index|row|unnamed.*",
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The columns that the user named, and all the tables that are read together."""

    task: str | None = None
    annotator: str | None = None
    labels: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()

    def allows_annotator(self, column: str) -> bool:
        return self.annotator is None or words(self.annotator) == words(column)


@cache
def words(name: str) -> str:
    """Return a name as lower-case words, so that `WorkerId`, `_worker_id` and `Worker ID` are all `worker id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def stem(name: str) -> str:
    """Return a name less its numbers, which `opinion1` and `opinion6` share."""
    return re.sub(r"\d+", "", name)


def number_in(name: str) -> str:
    """Return the last number in a name, or "" if it has none."""
    return "".join(re.findall(r"\d+", name)[-1:])


def spelt_as(wanted: str, names: list[str]) -> str | None:
    """Return the name that the user meant, whatever its case and punctuation."""
    return wanted if wanted in names else next((name for name in names if words(name) == words(wanted) != ""), None)


def named_column(table: Table, wanted: str, option: str) -> str:
    if (column := spelt_as(wanted, table.columns)) is None:
        raise table.lacks(f"column named {wanted!r}", f"Give one of them to {option}.")
    return column
