import sqlite3
from contextlib import closing
from importlib.metadata import version

import pytest
from platformdirs import user_cache_path

from tests.servers import uninvited_sign_up


def test_a_person_who_signs_up_can_log_in_and_has_a_token(label_studio, browser):
    person = label_studio.sign_up("newcomer@example.com")

    page = browser.new_page()
    page.goto(f"{label_studio.url}/user/login/")
    page.fill("#email", person.email)
    page.fill("#password", person.password)
    page.press("#password", "Enter")
    page.wait_for_url(lambda url: "/login" not in url, wait_until="commit")

    assert page.request.get(f"{label_studio.url}/api/current-user/whoami").json()["id"] == person.id
    assert label_studio.api("GET", "current-user/whoami", token=person.token)["email"] == person.email


def test_nobody_signs_up_without_the_invitation(label_studio):
    assert uninvited_sign_up(label_studio.url).status_code == 403


@pytest.mark.usefixtures("label_studio")
def test_the_cached_database_holds_no_account_or_secret():
    cached = user_cache_path("labeltrust") / f"label-studio-{version('label-studio')}.sqlite3"
    with closing(sqlite3.connect(cached)) as database:
        for table in ("htx_user", "authtoken_token", "organization"):
            assert database.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)
