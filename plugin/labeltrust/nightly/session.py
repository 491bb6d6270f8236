"""One server and one store, opened from arguments or the environment."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import TypeVar

import httpx
import sqlalchemy as sa
import tenacity

from labeltrust.errors import LabeltrustError, ServerError
from labeltrust.store import ProjectStore, open_database, stored_projects
from labeltrust.studio.attachment import read_attachment, source_of
from labeltrust.studio.client import Studio

T = TypeVar("T")

TIMEOUT = 300  # seconds for one call; a bulk write on a large project takes minutes
ATTEMPTS = 4

log = logging.getLogger(__name__)


class Session:
    """The server and the store are opened on first use, so what reads the store alone needs no token."""

    def __init__(self, url: str, token: str, db_url: str | None, resources: ExitStack):
        self.url = url
        self._token = token
        self._db_url = db_url
        self._resources = resources

    @cached_property
    def studio(self) -> Studio:
        if not (self._token.isascii() and self._token.isprintable() and self._token):
            raise LabeltrustError(
                "LABEL_STUDIO_API_KEY does not hold a token. Copy one from Account & Settings in Label Studio."
            )
        studio = self._resources.enter_context(closing(Studio(self.url, self._token, _timeout())))
        persist(studio.check_version)
        return studio

    @cached_property
    def engine(self) -> sa.Engine:
        return self._resources.enter_context(open_database(self._db_url))

    def store(self, project_id: int) -> ProjectStore:
        return ProjectStore(self.engine, self.url, project_id)


@contextmanager
def connect(url: str | None = None, token: str | None = None, db_url: str | None = None) -> Iterator[Session]:
    """Yield a session. The defaults are LABEL_STUDIO_URL, LABEL_STUDIO_API_KEY and LABELTRUST_DB_URL."""
    url = _address(url or os.environ.get("LABEL_STUDIO_URL", ""))
    token = (token or os.environ.get("LABEL_STUDIO_API_KEY", "")).strip()
    with ExitStack() as resources:
        yield Session(url, token, db_url or os.environ.get("LABELTRUST_DB_URL"), resources)


def persist(attempt: Callable[[], T]) -> T:
    """Return what `attempt` returns, trying again after a failure that may pass. It must look before it writes."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(lambda e: isinstance(e, ServerError) and not isinstance(e, LabeltrustError)),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(multiplier=2),
        before_sleep=lambda state: log.warning("%s Trying again.", state.outcome and state.outcome.exception()),
        reraise=True,
    )(attempt)


def attached_projects(session: Session) -> list[int]:
    """Return the id of each attached project, or fail with the fix if there is none."""
    if found := find_attached(session):
        return found
    raise LabeltrustError(f"No project at {session.url} is attached. Attach one: labeltrust setup PROJECT_ID")


def find_attached(session: Session) -> list[int]:
    """Label Studio knows which projects are attached. The store adds those whose review project was deleted."""
    projects = persist(session.studio.projects)
    records = {key: state["review_project"] for key, state in stored_projects(session.engine, session.url).items()}
    records |= {source: project for project in reversed(projects) if (source := source_of(project))}
    return [project["id"] for project in projects if project["id"] in records and _is_attached(records[project["id"]])]


def _is_attached(review_project: dict) -> bool:
    try:
        attachment = read_attachment(review_project)
    except LabeltrustError:
        return True  # its own run then reports the damage, and the other projects go on
    return attachment is not None and attachment.attached


def _address(text: str) -> str:
    """Return the server's address in one spelling, since the store is keyed by it."""
    try:
        url = httpx.URL(text.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise LabeltrustError(
            "LABEL_STUDIO_URL must be the address of Label Studio's home page, with http:// or https:// and no login, "
            "such as http://localhost:8080. " + ("It is not." if text else "It is not set.")
        )
    home = re.sub(r"/projects(/\d.*)?$", "", url.path.rstrip("/"))  # people copy the address of the page they are on
    return str(url.copy_with(path=home, query=None, fragment=None)).rstrip("/")


def _timeout() -> float:
    text = os.environ.get("LABELTRUST_TIMEOUT", str(TIMEOUT))
    if not text.isdecimal() or not int(text):
        raise LabeltrustError(f"LABELTRUST_TIMEOUT must be a whole number of seconds, such as 300. It is {text!r}.")
    return int(text)
