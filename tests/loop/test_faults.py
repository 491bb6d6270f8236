"""Whatever goes wrong in a run, the next one ends where a clean run would have."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import jwt
import pytest

from labeltrust import nightly
from labeltrust.demo.process import wait_for
from tests.loop.project import Project, choice, cli
from tests.loop.proxy import lose_reply, status

pytestmark = pytest.mark.slow

SPLIT = {0: "positive", 1: "negative", 2: "spam", 3: "neutral", 4: "incoherent"}
FIRST_NIGHT_WRITES = {
    "hiding predictions": r"PATCH /api/projects/\d+/$",
    "importing predictions": "POST .*import/predictions",
    "reopening a task": "PATCH /api/tasks/",
    "filling the queue": "POST .*import$",
}
SECOND_NIGHT_WRITES = {
    "creating a prediction": "POST /api/predictions/",
    "updating a prediction": "PATCH /api/predictions/",
    "deleting a prediction": "DELETE /api/predictions/",
    "opening or closing a task": "PATCH /api/tasks/",
    "withdrawing a review": "POST /api/dm/actions/",
}


def first_day(project):
    project.add_agreed(40)
    project.ids = project.add(SPLIT, SPLIT, SPLIT, {0: "positive", 1: "negative"}, {0: "spam"}, {})
    project.setup("--audit", 0, "--review-cost", 100)
    project.settings(show_collab_predictions=True)
    return project


def second_day(project):
    answered, withdrawn, _, _, emptied, started = project.ids
    project.review(answered, "neutral")
    for annotation in project.tasks()[withdrawn]["annotations"]:
        project.server.api("PATCH", f"annotations/{annotation['id']}/", json={"result": [choice("positive")]})
    project.server.api("DELETE", f"annotations/{project.tasks()[emptied]['annotations'][0]['id']}/")
    project.submit(started, project.team[0], "positive")
    project.settings(maximum_annotations=3)
    project.settings(maximum_annotations=2)
    return project


def start_run(project, **env):
    command = [Path(sys.executable).with_name("labeltrust"), "run", str(project.id)]
    return subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL)


def kill_after(pattern, project, proxy):
    """Let the server carry out the write, then kill the run before it hears so."""

    def kill(forward):
        forward()
        process.kill()

    proxy.on(pattern, kill)
    process = start_run(project)
    assert process.wait(timeout=300) == -9
    wait_for(lambda: not proxy.busy, "the calls under way to end")


@pytest.fixture(scope="module")
def clean(label_studio, team):
    """The state after each of two nights without a fault."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABEL_STUDIO_URL", label_studio.url)
        patch.setenv("LABEL_STUDIO_API_KEY", label_studio.token)
        project = first_day(Project.create(label_studio, team))
        project.run()
        first = project.state()
        second_day(project).run()
        return first, project.state()


@pytest.fixture
def ends_clean(clean, assert_quiet):
    def check(project, night=1):
        assert project.state() == clean[night - 1]
        assert_quiet(project)

    return check


@pytest.fixture
def on_second_day(project):
    first_day(project).run()
    return second_day(project)


@pytest.mark.parametrize("write", FIRST_NIGHT_WRITES)
def test_a_kill_on_the_first_night(project, proxy, write, ends_clean):
    kill_after(FIRST_NIGHT_WRITES[write], first_day(project), proxy)
    settings = project.settings()
    assert not (settings["show_collab_predictions"] and settings["model_version"] == "labeltrust")
    project.run()
    ends_clean(project)


@pytest.mark.parametrize("write", SECOND_NIGHT_WRITES)
def test_a_kill_on_the_second_night(on_second_day, proxy, write, ends_clean):
    kill_after(SECOND_NIGHT_WRITES[write], on_second_day, proxy)
    on_second_day.run()
    ends_clean(on_second_day, night=2)


def test_a_step_that_is_retried_alone_looks_before_it_writes(project, proxy, ends_clean, monkeypatch):
    monkeypatch.setattr(nightly.session, "ATTEMPTS", 1)
    first_day(project)
    proxy.on("POST .*import/predictions", lose_reply)
    proxy.on("POST .*import$", lose_reply)
    failures = 0
    for step in nightly.STEPS.values():
        with nightly.connect() as session:
            try:
                step(session, project.id)
            except nightly.session.ServerError:
                failures += 1
                step(session, project.id)
    assert failures == 2
    ends_clean(project)


@pytest.mark.parametrize(
    "fault", [status(429, Retry_After="1"), status(500), status(503), lose_reply], ids=["429", "500", "503", "lost"]
)
def test_one_run_outlasts_a_failure_of_every_kind_of_call(project, proxy, fault, ends_clean):
    first_day(project)
    for pattern in ["GET /api/tasks/", "GET /api/users/", *FIRST_NIGHT_WRITES.values()]:
        proxy.on(pattern, fault)
    project.run()
    assert proxy.faults == []
    ends_clean(project)


def test_a_write_that_times_out_and_lands_late_is_not_left_twice(project, proxy, ends_clean, monkeypatch):
    monkeypatch.setenv("LABELTRUST_TIMEOUT", "8")
    run_is_over = threading.Event()

    def land_late(forward):
        run_is_over.wait(300)
        forward()

    first_day(project)
    proxy.on("POST .*import/predictions", land_late)
    proxy.on("POST .*import$", land_late)
    project.run()
    run_is_over.set()
    wait_for(lambda: not proxy.busy, "the late writes to land")
    assert len(project.queue()[project.ids[0]]) == 2
    project.run()
    ends_clean(project)


def test_a_server_that_keeps_failing_exits_1_without_a_traceback(project, proxy, ends_clean):
    first_day(project)
    proxy.on("POST .*import$", status(500), times=nightly.session.ATTEMPTS)
    assert "status 500" in cli("run", project.id, expect=1).output
    project.run()
    ends_clean(project)


def test_a_restart_in_the_middle_of_a_run(project, proxy, label_studio, ends_clean):
    restart = threading.Thread(target=label_studio.start)

    def crash(forward):
        forward()
        label_studio.stop()
        restart.start()

    proxy.on("POST .*import/predictions", crash)
    process = start_run(first_day(project))
    assert process.wait(timeout=600) in (0, 1)  # 1 if a busy machine takes longer to restart it than a run waits
    restart.join()
    project.run()
    ends_clean(project)


def test_an_access_token_that_expires_in_the_middle_of_a_run(project, proxy, label_studio, ends_clean):
    key = (label_studio.folder / ".env").read_text().partition("SECRET_KEY=")[2].strip()

    def short_lived(forward):
        code, headers, body = forward()
        token = body.decode().split('"')[3]
        claims = jwt.decode(token, key, algorithms=["HS256"]) | {"exp": int(time.time()) + 3}
        return code, headers, body.replace(token.encode(), jwt.encode(claims, key).encode())

    def dawdle(forward):
        time.sleep(4)
        return forward()

    first_day(project)
    token = label_studio.api("POST", "token/", token=project.team[3].token)["token"]
    proxy.on("POST /api/token/refresh", short_lived)
    proxy.on("GET /api/tasks/", dawdle)
    proxy.calls.clear()
    cli("run", project.id, env={"LABEL_STUDIO_API_KEY": token})
    assert proxy.calls.count("POST /api/token/refresh/") >= 2
    ends_clean(project)


@pytest.mark.parametrize("moment", ["GET /api/users/", "POST .*import/predictions", "PATCH /api/tasks/"])
def test_annotators_who_submit_during_a_run_lose_no_vote(new_project, proxy, moment, assert_quiet):
    def vote(project):
        for person in project.team[2:]:
            project.submit(project.ids[3], person, "positive")

    def vote_first(forward):
        vote(busy)
        return forward()

    calm, busy = first_day(new_project()), first_day(new_project())
    vote(calm)
    calm.run()
    proxy.on(moment, vote_first)
    busy.run()
    busy.run()
    assert busy.state() == calm.state()
    assert_quiet(busy)


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_the_cli_and_the_dags_steps_at_once_on_one_store(project, store, request, monkeypatch, ends_clean):
    if store == "postgres":
        monkeypatch.setenv("LABELTRUST_DB_URL", request.getfixturevalue("postgres_url"))
    first_day(project)
    processes = [start_run(project), start_run(project)]
    while any(process.poll() is None for process in processes):
        for step in nightly.STEPS.values():
            with nightly.connect() as session:
                step(session, project.id)
    assert [process.returncode for process in processes] == [0, 0]
    ends_clean(project)


def test_two_runs_at_once_on_different_stores(project, proxy, tmp_path, ends_clean):
    """Each has looked before the other writes, which is the worst case."""

    def together(pattern):
        both, one_at_a_time = threading.Barrier(2), threading.Lock()

        def fault(forward):
            both.wait(300)
            with one_at_a_time:
                return forward()

        proxy.on(pattern, fault, times=2)

    first_day(project)
    together("POST .*import/predictions")
    together("POST .*import$")
    processes = [start_run(project), start_run(project, LABELTRUST_DB_URL=f"sqlite:///{tmp_path}/other.db")]
    assert [process.wait(timeout=600) for process in processes] == [0, 0]
    project.run()
    ends_clean(project)


@pytest.mark.parametrize("killed_after", [None, "POST /api/projects/$", "POST .*import$"])
def test_a_deleted_review_project_comes_back_with_its_answers(on_second_day, proxy, killed_after, ends_clean):
    project = on_second_day
    project.run()
    project.server.api("DELETE", f"projects/{project.review_id}/")
    with nightly.connect() as session:
        assert project.id in nightly.attached_projects(session)
    assert project.run("--dry-run")["reviewed"] == 1
    if killed_after:
        kill_after(killed_after, project, proxy)
    project.run()
    ends_clean(project, night=2)


def test_a_lost_store_loses_only_the_history(on_second_day, proxy, db_url, ends_clean):
    on_second_day.run()
    Path(db_url.removeprefix("sqlite:///")).unlink()
    ends_clean(on_second_day, night=2)


def test_a_killed_undo_goes_on_where_it_stopped(on_second_day, proxy, monkeypatch):
    monkeypatch.setattr(nightly.session, "ATTEMPTS", 1)
    proxy.on("POST /api/dm/actions/", status(500))
    cli("undo", on_second_day.id, expect=1)
    cli("undo", on_second_day.id)
    assert {(task["overlap"], len(task["predictions"])) for task in on_second_day.tasks().values()} == {(2, 0)}
    assert list(on_second_day.queue()) == on_second_day.ids[:1]
