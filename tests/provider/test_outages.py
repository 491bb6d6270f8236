"""Which failures the DAG tries again."""

import pytest

from labeltrust import nightly
from labeltrust.demo.airflow import Airflow
from labeltrust.demo.label_studio import LabelStudio
from labeltrust.demo.process import wait_for
from labeltrust.provider import DAG_ID
from tests.provider.projects import assert_night_was_done, attached_team, instances

pytestmark = pytest.mark.slow


def test_no_attached_project_fails_at_once_and_a_server_that_is_down_is_tried_again(tmp_path, db_url):
    with LabelStudio(tmp_path / "label-studio") as studio:
        access = {"url": studio.url, "token": studio.token, "db_url": db_url}
        with Airflow(tmp_path / "airflow", **access) as airflow, nightly.connect(**access) as session:
            empty = airflow.wait(airflow.trigger())

            assert (empty.state, instances(empty.tasks, -1)["find_projects"]["try_number"]) == ("failed", 1)
            assert any("labeltrust setup" in error for error in airflow.errors(empty.id))

            team = attached_team(studio, session, "Late")
            studio.stop()
            run_id = airflow.trigger()
            wait_for(lambda: airflow.errors(run_id), "the first try to fail")
            airflow.api("PATCH", f"dags/{DAG_ID}", json={"is_paused": True})  # or a slow start would use up the retries
            studio.start()
            airflow.api("PATCH", f"dags/{DAG_ID}", json={"is_paused": False})
            run = airflow.wait(run_id)

            assert run.state == "success"
            assert instances(run.tasks, -1)["find_projects"]["try_number"] > 1
            assert_night_was_done(team)
