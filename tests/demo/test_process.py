import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from labeltrust.demo.process import Process, bare_environment, wait_for
from labeltrust.errors import ServerError


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def python(tmp_path, code):
    return Process([sys.executable, "-c", code], env=bare_environment(), log=tmp_path / "server.log")


def test_stopping_ends_a_descendant_that_left_the_group(tmp_path):
    server = python(tmp_path, "import subprocess; subprocess.run(['sleep', '900'], start_new_session=True)")
    wait_for(lambda: [member for member in server.family() if member.name() == "sleep"], "the descendant", server)
    family = server.family()

    server.stop()

    assert wait_for(lambda: not alive(family), "the family to end", patience=60)


def test_a_server_ends_when_its_parent_is_killed(tmp_path):
    code = f"""
import pathlib, time
from labeltrust.demo.process import Process, bare_environment
server = Process(["sleep", "900"], env=bare_environment(), log=pathlib.Path({str(tmp_path / "server.log")!r}))
print(flush=True)
time.sleep(900)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()

    assert children
    assert wait_for(lambda: not alive(children), "the children to end", patience=60)


def test_waiting_ends_with_the_log_of_a_server_that_died(tmp_path):
    server = python(tmp_path, "raise SystemExit('no such port')")

    with pytest.raises(ServerError, match=r"(?s)server ended with status 1.*no such port"):
        wait_for(lambda: False, "something that never happens", server)
    server.stop()


def test_a_server_inherits_none_of_the_users_settings(monkeypatch):
    names = ["AIRFLOW__CORE__EXECUTOR", "LABEL_STUDIO_HOST", "HOST", "DJANGO_DB", "LABELTRUST_DB_URL", "http_proxy"]
    for name in names:
        monkeypatch.setenv(name, "the user's own")

    assert not bare_environment().keys() & names
