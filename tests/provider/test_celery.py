"""The DAG on CeleryExecutor, with Redis, PostgreSQL and two workers that share no files."""

from contextlib import ExitStack

import pytest

from labeltrust import nightly
from labeltrust.demo.airflow import Airflow
from labeltrust.demo.label_studio import LabelStudio
from labeltrust.demo.process import wait_for
from labeltrust.provider import DAG_ID
from tests.provider.projects import assert_night_was_done, attached_team, damage, instances, states

pytestmark = pytest.mark.slow


class Cluster:
    """Label Studio and Airflow's own servers. Workers are added by the test."""

    def __init__(self, stack, folder, postgres, redis_url):
        self.stack, self.folder = stack, folder
        self.studio = stack.enter_context(LabelStudio(folder / "label-studio"))
        access = {"url": self.studio.url, "token": self.studio.token, "db_url": postgres()}
        env = {
            "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
            "AIRFLOW__CORE__PARALLELISM": "4",
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": postgres(),
            "AIRFLOW__CELERY__BROKER_URL": redis_url,
            "AIRFLOW__CELERY__OPERATION_TIMEOUT": "60",
            "AIRFLOW__OPERATORS__DEFAULT_QUEUE": folder.name,  # the tests share one Redis
            # A dead worker is noticed sooner than by default, and so is a task that it had only reserved.
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "45",
            "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT": "180",
            "AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT_CHECK_INTERVAL": "20",
        }
        self.airflow = stack.enter_context(Airflow(folder / "airflow", env=env, **access))
        self.session = stack.enter_context(nightly.connect(**access))

    def add_worker(self, name, **env):
        home = self.folder / name
        self.airflow.make_home(home)
        arguments = f"celery worker --skip-serve-logs --concurrency 1 --celery-hostname {name}@{self.folder.name}"
        worker = self.airflow.launch(home, *arguments.split(), env=env)
        self.stack.callback(worker.stop)
        wait_for(lambda: " ready." in worker.log.read_text(), f"worker {name}", worker)
        return worker

    def task_logs(self, worker, pattern="**/*.log"):
        return list(worker.log.parent.glob(f"logs/dag_id={DAG_ID}/{pattern}"))

    def instance(self, run_id, task_id, map_index):
        return instances(self.airflow.tasks(run_id), map_index).get(task_id, {})


@pytest.fixture
def cluster(tmp_path, postgres, redis_url):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path, postgres, redis_url)


def test_a_night_survives_a_worker_killed_mid_task_and_a_failing_project(cluster):
    first, damaged, second = (attached_team(cluster.studio, cluster.session, name) for name in ("Aaa", "Bbb", "Ccc"))
    damage(damaged)
    workers = [cluster.add_worker("one"), cluster.add_worker("two")]

    def waiting_worker():
        for worker in workers:
            logs = cluster.task_logs(worker, "**/task_id=project.pull/**/attempt=1.log")
            if any(f"at work on project {first.project} " in log.read_text() for log in logs):
                return worker
        return None

    # Holding the project's lock keeps its first step inside labeltrust's code for as long as the kill takes.
    with cluster.session.store(first.project).lock():
        run_id = cluster.airflow.trigger()
        victim = wait_for(waiting_worker, "a worker to start on the first project", *workers)
        victim.stop()
    workers.remove(victim)
    workers.append(cluster.add_worker("replacement"))
    run = cluster.airflow.wait(run_id)

    assert states(run, 0) == states(run, 2) == ["success"] * 4
    assert states(run, 1) == ["failed", *["upstream_failed"] * 3]
    assert run.state == "failed"
    assert instances(run.tasks, 0)["project.pull"]["try_number"] > 1
    assert all(cluster.task_logs(worker) for worker in (victim, workers[0]))
    for team in (first, second):
        assert_night_was_done(team)
        assert nightly.run(cluster.session, team.project)["predictions_written"] == 0


def test_workers_with_a_sqlite_store_each_are_refused_before_anything_is_written(cluster):
    team = attached_team(cluster.studio, cluster.session, "Split")
    stores = {name: f"sqlite:///{cluster.folder / name}/store.db" for name in ("one", "two")}
    one = cluster.add_worker("one", LABELTRUST_DB_URL=stores["one"])
    with nightly.connect(cluster.studio.url, db_url=stores["one"]) as session, session.store(team.project).lock():
        run_id = cluster.airflow.trigger()
        wait_for(lambda: cluster.instance(run_id, "project.pull", 0).get("state") == "running", "the pull", one)
        cluster.airflow.api("PATCH", f"dags/{DAG_ID}", json={"is_paused": True})
    wait_for(lambda: cluster.instance(run_id, "project.pull", 0)["state"] == "success", "the pull to end", one)
    one.stop()
    two = cluster.add_worker("two", LABELTRUST_DB_URL=stores["two"])
    cluster.airflow.api("PATCH", f"dags/{DAG_ID}", json={"is_paused": False})
    run = cluster.airflow.wait(run_id)

    assert states(run, 0) == ["success", "failed", "upstream_failed", "upstream_failed"]
    assert any("same PostgreSQL database on every worker" in log.read_text() for log in cluster.task_logs(two))
