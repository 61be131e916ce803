"""The queues in which serializable transactions wait before they begin."""

import pytest

from recall_site.db.dialects import dialect
from recall_site.db.dialects.base import run
from recall_site.db.transactions import Busy, serializable
from tests.recall_site.db.test_kept_plans import on_a_new_connection

pytestmark = pytest.mark.only("postgresql")


def enter(queue):
    return serializable(lambda: "entered", queue=queue)()


def enter_impatiently(queue):
    run("SET lock_timeout = '50ms'")
    return enter(queue)


def test_a_queue_holds_up_only_those_that_name_it(shop):
    with dialect().turn(is_retry=False, queue="tills"):
        assert [on_a_new_connection(lambda one=one: enter(one)) for one in ("", "post")] == ["entered"] * 2
        with pytest.raises(Busy):
            on_a_new_connection(lambda: enter_impatiently("tills"))

    assert on_a_new_connection(lambda: enter("tills")) == "entered"


def test_one_that_gives_up_waiting_for_a_retry_leaves_its_queue(shop):
    def give_up():
        with pytest.raises(Busy):
            enter_impatiently("tills")
        return run("SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()")

    with dialect().turn(is_retry=True):
        assert on_a_new_connection(give_up) == [0]
