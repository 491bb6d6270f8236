"""The nightly DAG. It lives in the package so that a DAG folder needs only two lines."""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import DAG, chain, task_group

from labeltrust.provider import DAG_ID, DEFAULT_CONN_ID
from labeltrust.provider.operators import AttachedProjectsOperator, StepOperator

# The keys of labeltrust.nightly.STEPS, which is too slow to import while a DAG file is parsed.
STEPS = {
    "pull": "Copy new and changed annotations from Label Studio into the store.",
    "score": "Work out each annotator's trust, and each question's label, confidence and decision.",
    "write_predictions": "Write the labels and confidences back as predictions, hidden from annotators.",
    "route": "Close settled tasks, reopen doubtful ones for more votes, and fill the reviewer's queue.",
}
_DAG_DEFAULTS: dict[str, Any] = {
    "dag_id": DAG_ID,
    "description": "Score Label Studio's votes, write predictions back, and ask for more votes or a review.",
    "schedule": "0 2 * * *",
    "start_date": datetime(2025, 1, 1, tzinfo=UTC),
    "catchup": False,
    "max_active_runs": 1,
    "max_active_tasks": 4,  # all projects share one Label Studio
    "dagrun_timeout": timedelta(hours=20),  # a stuck night must not hold up the next
    "tags": ["labeltrust"],
}
_TASK_DEFAULTS = {"retries": 3, "retry_delay": timedelta(minutes=5), "execution_timeout": timedelta(hours=3)}


def nightly_dag(*, conn_id: str = DEFAULT_CONN_ID, default_args: dict[str, Any] | None = None, **options: Any) -> DAG:
    """Return the DAG that runs each step on each attached project.

    `options` go to `DAG` and `default_args` to every task, such as `schedule="0 */6 * * *"` and `{"retries": 5}`.
    """

    @task_group
    def project(project_id: int) -> None:
        shared: dict[str, Any] = {"conn_id": conn_id, "map_index_template": "project {{ task.project_id }}"}
        chain(*(StepOperator(task_id=s, step=s, project_id=project_id, doc_md=STEPS[s], **shared) for s in STEPS))

    with DAG(default_args=_TASK_DEFAULTS | (default_args or {}), **_DAG_DEFAULTS | options) as dag:
        project.expand(project_id=AttachedProjectsOperator(task_id="find_projects", conn_id=conn_id).output)
    return dag
