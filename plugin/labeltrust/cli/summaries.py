"""What setup, run and undo tell a person."""

from collections.abc import Mapping

from labeltrust.deciding import audit_error
from labeltrust.nightly.attach import Attached
from labeltrust.report import Findings
from labeltrust.report.terminal import printable
from labeltrust.studio.project_settings import MEANINGS

_MOST_NAMED = 10
_DECISIONS = {
    "accepted": "accepted",
    "reviewed": "answered by a reviewer, or gold",
    "waiting": "waiting for their first votes",
    "more_votes": "out for more votes",
    "review": "for the reviewer",
}
_WRITES = {
    "predictions_written": "predictions written",
    "reopened": "tasks opened for more votes",
    "closed": "tasks closed",
    "queued": "tasks added to the review queue",
    "withdrawn": "tasks withdrawn from the review queue",
    "reviews_updated": "review tasks brought up to date",
    "settings_changed": "project settings set right",
}
_UNDONE = {
    "predictions_removed": "predictions removed",
    "settings_restored": "settings restored",
    "overlaps_restored": "overlaps restored one by one",
    "withdrawn": "unanswered review tasks withdrawn",
}


def of_setup(done: Attached, url: str) -> str:
    rules = done.settings
    lines = [
        f"Project {done.project} is attached.",
        f"  Annotators work at  {url}/projects/{done.project}/data",
        f"  Reviewers work at   {url}/projects/{done.review_project}/data  ({', '.join(rules.reviewers)})",
        f"  The {rules.scorer} scorer accepts a label at {rules.threshold:g}, after {rules.min_votes} to "
        f"{max(rules.min_votes, rules.max_votes)} votes. The audit takes {100 * rules.audit:g}% of those.",
        *([f"  Ignored: {', '.join(rules.ignore)}"] if rules.ignore else []),
        *(f"  '{name}' is {why}, so it is not scored." for name, why in done.left_out.items()),
        "Changed in the project:" if done.changed else "The project's own settings needed no change.",
        *(f"  {name} ({MEANINGS[name]}): {old} -> {new}" for name, (old, new) in done.changed.items()),
        *([f"Finished tasks reopened for more votes: {done.reopened:,}"] if done.reopened else []),
        *([f"Tasks given gold: {done.gold:,}"] if done.gold else []),
        *_unreadable(done.unreadable),
        f"The next run will ask for {done.votes_wanted:,} votes and {done.reviews_wanted:,} reviews.",
        f"Start it with `labeltrust run {done.project}`, or leave it to the nightly DAG.",
    ]
    return "\n".join(lines)


def of_run(counts: Mapping[str, int], findings: Findings, dry_run: bool) -> str:
    annotators = findings.result.annotators
    flagged = annotators[annotators["evidence"] != ""].sort_values("trust")
    audit = audit_error(findings.answers)
    writes = _table({name: counts[name] for name in _WRITES if counts[name]}, _WRITES)
    lines = [
        f"{findings.title}: {counts['tasks']:,} tasks, {counts['votes']:,} votes by {len(annotators):,} annotators",
        "Labels",
        *_table(counts, _DECISIONS),
        "A dry run, so none of this was done" if dry_run else "In Label Studio",
        *(writes or ["  nothing to change"]),
        *_unreadable(findings.work.unreadable),
        f"Error of accepted labels: {audit or 'not measured yet, as no audit task is answered'}",
        *(f"Flagged: {name}. {evidence}" for name, evidence in flagged["evidence"].head(_MOST_NAMED).items()),
        *([f"The report names {len(flagged) - _MOST_NAMED:,} more."] if len(flagged) > _MOST_NAMED else []),
    ]
    return "\n".join(map(printable, lines))


def of_undo(project_id: int, counts: Mapping[str, int]) -> str:
    kept = f"The votes stay, and so do the reviewers' answers, in project {counts['review_project']}."
    return "\n".join([f"Project {project_id} is detached.", *_table(counts, _UNDONE), kept])


def _unreadable(count: int) -> list[str]:
    fix = "If an option was renamed, put its old name back as its alias."
    return (
        [f"Answers that name no option of the labelling config, and so are no votes: {count:,}. {fix}"] if count else []
    )


def _table(counts: Mapping[str, int], wording: Mapping[str, str]) -> list[str]:
    return [f"{counts[name]:>9,}  {words}" for name, words in wording.items() if name in counts]
