"""The commands that show what happened: report, explain and replay. They write nothing to Label Studio."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labeltrust.cli.project import PROJECT_ID
from labeltrust.cli.score import FILE, findings_of, reading_options, work_from_files
from labeltrust.errors import LabeltrustError
from labeltrust.settings import Settings

if TYPE_CHECKING:
    from labeltrust.report import Findings

_source = click.argument("source", nargs=-1, required=True, metavar="PROJECT_ID|FILE...")
_scorer = click.option("--scorer", help="calibrated or paper.")


@click.command()
@click.argument("project_id", type=PROJECT_ID)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="The file to write.  [default: report-ID.html]"
)
def report(project_id: int, out: Path | None) -> None:
    """Write the HTML report of a project, as of its last run. It is one file and works offline."""
    from labeltrust.files import write_text
    from labeltrust.report import render

    out = out or Path(f"report-{project_id}.html")
    write_text(render(_project_findings(project_id)), out)
    click.echo(f"Wrote {out}")


@click.command()
@_source
@click.argument("task_id")
@reading_options
@_scorer
@click.option("--threshold", type=float, help="The confidence at which a label is accepted.")
def explain(source: tuple[str, ...], task_id: str, scorer: str | None, threshold: float | None, **reading: Any) -> None:
    """Show why a task got its decision: its votes, each option's confidence, and its history.

    A project is shown as of its last run. The options are for files, as in `labeltrust score`.

    Example: labeltrust explain 3 1742
    """
    from labeltrust import report

    choices = _given(scorer=scorer, threshold=threshold)
    if _is_project(source):
        _refuse_file_options(choices, source[0])
    click.echo(report.explain(_findings(source, reading, choices), task_id))


@click.command()
@_source
@reading_options
@_scorer
@click.option("--threshold", "thresholds", type=float, multiple=True, help="Repeatable.  [default: 0.6 to 0.9]")
@click.option("--min-votes", type=int, help="Votes that every task gets.")
@click.option("--max-votes", type=int, help="Votes after which a task goes to review.")
@click.option("--review-cost", type=float, help="What one review is worth, in votes.")
@click.option("--json", "as_json", is_flag=True, help="Print the rows as JSON. All else goes to standard error.")
def replay(source: tuple[str, ...], thresholds: tuple[float, ...], as_json: bool, **options: Any) -> None:
    """Show what each threshold would have cost and got wrong, beside fixed overlap with majority vote.

    Runs the nightly loop again on the recorded votes. Settings that are not given are the project's own, or the
    defaults of `labeltrust setup`.

    Example: labeltrust replay votes.csv --gold answers.csv
    """
    from tqdm import tqdm

    from labeltrust.report import savings

    choices = _given(**{name: options.pop(name) for name in ("scorer", "min_votes", "max_votes", "review_cost")})
    for threshold in thresholds:  # refuse a bad value before the long work
        Settings(threshold=threshold, **choices)
    findings = _findings(source, options, choices)
    settings = replace(findings.settings, **choices)
    project_id = PROJECT_ID(source[0]) if _is_project(source) else None
    with tqdm(thresholds or savings.thresholds_around(settings), "Replaying", disable=None, leave=False) as steps:
        compared = savings.compare(findings, settings, steps, project_id)
    click.echo(compared, err=as_json)
    if as_json:
        click.echo(compared.rows.to_json(orient="records"))


def _findings(source: tuple[str, ...], reading: dict[str, Any], choices: dict[str, Any]) -> Findings:
    if _is_project(source):
        _refuse_file_options(_given(**reading), source[0])
        return _project_findings(PROJECT_ID(source[0]))
    files, settings = [FILE(name) for name in source], Settings(**choices)
    return findings_of(work_from_files(files, err=True, **reading), settings, files)


def _project_findings(project_id: int) -> Findings:
    from labeltrust import nightly

    with nightly.connect() as session:
        return nightly.findings(session, project_id)


def _is_project(source: tuple[str, ...]) -> bool:
    return len(source) == 1 and source[0].isdecimal()


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def _refuse_file_options(given: dict[str, Any], project: str) -> None:
    if "gold" in given:
        raise LabeltrustError(
            f"--gold is for files. Give a project its gold with `labeltrust setup {project} --gold FILE`."
        )
    if given:
        raise LabeltrustError(
            f"--{next(iter(given))} is for files, so leave it out. `labeltrust setup` changes a project's settings."
        )
