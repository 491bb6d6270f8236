"""Calls to Label Studio through its SDK, with timeouts, retries and errors that name the fix."""

import json
import re
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import httpx
from label_studio_sdk.base_client import LabelStudioBase  # `LabelStudio` adds nothing we use, and seconds of imports
from label_studio_sdk.core.api_error import ApiError
from tqdm import tqdm

from labeltrust.errors import LabeltrustError, ServerError, Unreachable

Json = dict[str, Any]
T = TypeVar("T")

OLDEST_VERSION = (1, 20)
CALLS_AT_ONCE = 3  # hides the round trips, and leaves the server room for its annotators
RETRIES = 3
_PASSING = {408, 409, 429}


class NotFound(LabeltrustError):
    """The server has no such thing."""


class Studio:
    """One Label Studio server, as the holder of `token`. No call waits longer than `timeout` seconds for a reply."""

    def __init__(self, url: str, token: str, timeout: float):
        self.url = url
        self._token = token
        # No connection is kept: Label Studio's own web server stalls for 40 ms on each reuse of one.
        limits = httpx.Limits(max_keepalive_connections=0)
        self._http = httpx.Client(timeout=httpx.Timeout(timeout, connect=min(timeout, 10)), limits=limits)

    def close(self) -> None:
        self._http.close()

    @cached_property
    def sdk(self) -> LabelStudioBase:
        # Without the last slash the SDK drops a sub-path when it swaps a personal access token.
        return LabelStudioBase(
            base_url=f"{self.url}/", api_key=self._token, httpx_client=self._http, max_retries=RETRIES
        )

    def request(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        """Call `/api/<path>` through the SDK's transport, and return the reply's JSON.

        The SDK's typed methods follow the Enterprise schema and lack some calls. A POST is sent once only, since
        it may have taken effect even if its reply was lost.
        """

        def send() -> Any:
            reply = self.sdk._client_wrapper.httpx_client.request(
                f"api/{path}",
                method=method,
                params=params,
                json=body,
                request_options={"max_retries": 0 if method == "POST" else RETRIES},
            )
            if not reply.is_success:
                raise ApiError(status_code=reply.status_code, headers=dict(reply.headers), body=reply.text)
            return None if reply.status_code == httpx.codes.NO_CONTENT else reply.json()

        return self.call(f"{method} /api/{path}", send)

    def call(self, what: str, send: Callable[[], T]) -> T:
        """Return what `send` returns, and turn each way in which it can fail into an error for the user."""
        try:
            return self._with_fresh_token(send)
        except ApiError as error:
            raise self._explain(what, error) from None
        except httpx.TransportError as error:
            raise ServerError(f"Label Studio at {self.url} did not answer {what}: {_name(error)}.") from None
        except json.JSONDecodeError:
            raise ServerError(f"{self.url} answered {what} with something other than JSON.") from None

    def _with_fresh_token(self, send: Callable[[], T]) -> T:
        """An access token can expire on its way, or early by the server's clock. A new SDK client gets a new one."""
        try:
            return send()
        except ApiError as error:
            if error.status_code != httpx.codes.UNAUTHORIZED:
                raise
            self.__dict__.pop("sdk", None)
            return send()

    def _explain(self, what: str, error: ApiError) -> Exception:
        status, said = error.status_code or 0, _detail(error.body).replace(self._token, "***")
        if status in (401, 403):
            return LabeltrustError(
                f"Label Studio at {self.url} refused the token: {said}\n"
                "Copy one from Account & Settings there, and set LABEL_STUDIO_API_KEY "
                "(in Airflow, the connection's token)."
            )
        if 300 <= status < 400:
            target = (error.headers or {}).get("location", "elsewhere").partition("?")[0]
            return LabeltrustError(
                f"{self.url} redirects {what} to {target}.\nSet LABEL_STUDIO_URL to Label Studio's final address."
            )
        if status == 404:
            return NotFound(f"Label Studio at {self.url} has nothing at {what}. Check LABEL_STUDIO_URL.")
        if status >= 500 or status in _PASSING or status < 300:
            return ServerError(f"Label Studio at {self.url} failed on {what} with status {status}: {said}")
        return LabeltrustError(f"Label Studio refused {what} with status {status}: {said}")

    def check_version(self) -> str:
        """Return the server's version. This is the first call, so it is the one that finds a wrong address."""
        wrong = "Start it, or set LABEL_STUDIO_URL to the address of its home page, such as http://localhost:8080."
        try:
            reply = self._http.get(f"{self.url}/api/version/")
        except httpx.TransportError as error:
            raise Unreachable(f"Nothing answers at {self.url}: {_name(error)}.\n{wrong}") from None
        if reply.is_redirect or reply.is_server_error or reply.status_code in _PASSING:
            failure = ApiError(status_code=reply.status_code, headers=dict(reply.headers), body=reply.text)
            raise self._explain("GET /api/version/", failure)
        found = re.search(r'"release":\s*"((\d+)\.(\d+)[^"]*)"', reply.text)
        if not found:
            raise LabeltrustError(f"{self.url} is not a Label Studio (status {reply.status_code}).\n{wrong}")
        if found[2] == "1" and (1, int(found[3])) < OLDEST_VERSION:
            oldest = ".".join(map(str, OLDEST_VERSION))
            raise LabeltrustError(f"Label Studio {found[1]} is not supported. Upgrade it to {oldest} or later.")
        return found[1]

    def project(self, project_id: int) -> Json:
        try:
            return self.request("GET", f"projects/{project_id}/")
        except NotFound:
            known = ", ".join(f"{each['id']} ({each['title']})" for each in self.projects()[:20]) or "none"
            raise NotFound(
                f"Label Studio at {self.url} has no project {project_id}. Its projects are: {known}.\n"
                "A project's id is the number in its address, /projects/ID/."
            ) from None

    def projects(self) -> list[Json]:
        """Return the `id`, `title` and `description` of every project, oldest first."""
        found: list[Json] = []
        for page in range(1, 10_000):
            reply = self.request(
                "GET", "projects/", include="id,title,description", ordering="id", page=page, page_size=100
            )
            found += reply["results"]
            if not reply["next"]:
                break
        return found

    def update_project(self, project_id: int, changes: Json) -> Json:
        return self.request("PATCH", f"projects/{project_id}/", changes)

    def me(self) -> str:
        """Return the id of the token's owner."""
        return str(self.request("GET", "current-user/whoami")["id"])

    def people(self) -> dict[str, str]:
        """Return each member's email, by id. The server also lists those who were removed, all as "Deleted"."""
        users = self.request("GET", "users/", include="id,email")
        return {str(user["id"]): user["email"] for user in users if "@" in user["email"]}


def in_parallel(call: Callable[[Any], T], items: Collection[Any], doing: str | None = None) -> list[T]:
    """Return `call` of each item, a few at a time, under a progress bar named `doing`. The first failure ends it."""
    pool = ThreadPoolExecutor(CALLS_AT_ONCE)
    try:
        hidden = None if doing else True  # None shows the bar on a terminal only
        return list(tqdm(pool.map(call, items), doing, total=len(items), disable=hidden, leave=False, delay=0.5))
    finally:
        pool.shutdown(cancel_futures=True)


def _name(error: Exception) -> str:
    return str(error).rstrip(".") or type(error).__name__


def _detail(body: Any) -> str:
    """Return the gist of an error's body, which is Label Studio's JSON or some proxy's page."""
    try:
        body = json.loads(body) if isinstance(body, str) else body
        return str(body.get("validation_errors") or body.get("detail") or body)[:400]
    except (ValueError, AttributeError):
        return " ".join(re.sub(r"<[^>]*>", " ", str(body)).split())[:200]
