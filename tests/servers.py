"""Real servers on loopback, and a real browser. Each starts when a test first asks for it."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from labeltrust.demo.label_studio import LabelStudio
from labeltrust.demo.process import LOOPBACK, Process, bare_environment, free_port, wait_for

CHROMIUM_FLAGS = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}, EXCLUDE localhost",
]


def program(name, *folders):
    """Return the path of a system program, or skip the test."""
    path = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return Path(path) if path else pytest.skip(f"{name} is not installed")


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    with LabelStudio(tmp_path_factory.mktemp("label-studio")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    """A function that makes an empty database on one shared server, and returns its SQLAlchemy URL."""
    programs = program("initdb", *Path("/usr/lib/postgresql").glob("*/bin")).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    port, password = str(free_port()), secrets.token_hex(16)
    address = ["-h", LOOPBACK, "-p", port, "-U", "tests"]
    env = bare_environment() | {"PGPASSWORD": password, "LC_ALL": "C"}

    def create_database():
        name = f"test_{secrets.token_hex(4)}"
        subprocess.run([programs / "createdb", *address, name], env=env, check=True)
        return f"postgresql+psycopg://tests:{password}@{LOOPBACK}:{port}/{name}"

    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:  # `nobody` cannot enter pytest's folders
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
        options = {"env": env, "log": Path(folder, "postgres.log"), "user": user}
        initdb = "-D data -U tests -E UTF8 --pwfile password --auth scram-sha-256 --no-sync"
        Process([programs / "initdb", *initdb.split()], **options).finish()
        serve = f"-D data -h {LOOPBACK} -p {port} -F -c unix_socket_directories="
        server = Process([programs / "postgres", *serve.split()], **options)
        try:
            wait_for(lambda: succeeds(programs / "pg_isready", *address), "PostgreSQL to start", server)
            yield create_database
        finally:
            server.stop(first=signal.SIGINT)


@pytest.fixture
def postgres_url(postgres):
    return postgres()


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    port, password = free_port(), secrets.token_hex(16)
    command = [program("redis-server"), "--bind", LOOPBACK, "--port", str(port), "--requirepass", password]
    server = Process(
        [*command, "--save", ""], env=bare_environment(), log=tmp_path_factory.mktemp("redis") / "redis.log"
    )
    try:
        wait_for(lambda: "Ready to accept connections" in server.log.read_text(), "Redis to start", server)
        yield f"redis://:{password}@{LOOPBACK}:{port}/0"
    finally:
        server.stop()


def _calls_out(url):
    """Label Studio answers /heidi-tips/ by fetching it from GitHub."""
    parts = urlsplit(url)
    return "/heidi-tips" in parts.path or (parts.scheme != "file" and parts.hostname not in (LOOPBACK, "localhost"))


@pytest.fixture
def browser():
    """A Playwright browser context with no cookies, which reaches only loopback and local files."""
    from playwright.sync_api import sync_playwright

    executable = program("chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        context = chromium.new_context(viewport={"width": 1366, "height": 850})
        context.set_default_timeout(120_000)
        context.route(_calls_out, lambda route: route.abort())
        yield context
        chromium.close()
