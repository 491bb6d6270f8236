"""labeltrust as users get it: installed outside the checkout, with today's versions of what it depends on."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
OLDEST, NEWEST = "3.11", "3.13"
FIND_THE_DAG = """
from airflow.providers_manager import ProvidersManager
from labeltrust.provider.dag import nightly_dag
assert "label_studio" in ProvidersManager().hooks
print(nightly_dag().dag_id)
"""


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A wheel, built by way of the source archive, and the checkout's last commit as a git URL."""
    if not shutil.which("uv"):
        pytest.skip("uv is not on PATH; `make test-slow` puts it there")
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--out-dir", folder, ROOT)
    return {"wheel": next(folder.glob("*.whl")).as_uri(), "git": f"git+{ROOT.as_uri()}"}


def install(folder, python, requirement):
    find = ["uv", "python", "find", "--system", python]
    interpreter = subprocess.run(find, capture_output=True, text=True, cwd=folder, timeout=120).stdout.strip()
    if not interpreter:
        pytest.skip(f"Python {python} is not installed")
    run("uv", "venv", "--python", interpreter, folder / "env", cwd=folder)
    run("uv", "pip", "install", "--python", folder / "env", requirement, cwd=folder)
    return folder / "env" / "bin"


@pytest.mark.parametrize(("python", "source"), [(OLDEST, "git"), (NEWEST, "wheel")])
def test_the_base_install_sets_up_runs_and_scores_without_airflow(python, source, sources, label_studio, tmp_path):
    programs = install(tmp_path, python, f"labeltrust @ {sources[source]}")
    env = os.environ | {"LABEL_STUDIO_URL": label_studio.url, "LABEL_STUDIO_API_KEY": label_studio.token}

    def labeltrust(*arguments):
        return run(programs / "labeltrust", *arguments, env=env, cwd=tmp_path)

    assert not (programs / "airflow").exists()
    project = json.loads(labeltrust("setup", "--title", f"From {source}", "--json"))["project"]
    label_studio.api("POST", f"projects/{project}/import", json=[{"tweet": "Rain again", "topic": "rain"}])
    assert json.loads(labeltrust("run", project, "--json"))["waiting"] == 1

    (tmp_path / "votes.csv").write_text("task,annotator,label\n1,ana,yes\n1,ben,yes\n1,cy,yes\n")
    labeltrust("score", "votes.csv", "--out", "scored")
    assert "accepted" in (tmp_path / "scored" / "tasks.csv").read_text()
    assert (tmp_path / "scored" / "report.html").exists()

    refusal = subprocess.run([programs / "labeltrust", "demo"], capture_output=True, text=True, cwd=tmp_path)
    assert (refusal.returncode, "demo" in refusal.stderr, "Traceback" in refusal.stderr) == (2, True, False)


@pytest.mark.parametrize(("python", "source"), [(OLDEST, "wheel"), (NEWEST, "git")])
def test_the_extras_bring_the_provider_the_dag_and_the_demo(python, source, sources, tmp_path):
    programs = install(tmp_path, python, f"labeltrust[demo] @ {sources[source]}")
    assert run(programs / "python", "-c", FIND_THE_DAG, cwd=tmp_path).split()[-1] == "labeltrust_nightly"
    crowd = "import labeltrust.demo.show, labeltrust.demo.simulation as s; print(len(s.simulated_crowd()[0].votes))"
    assert int(run(programs / "python", "-c", crowd, cwd=tmp_path)) > 0
    assert (programs / "label-studio").exists()
