import os
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.command import upgrade
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import text

from onomast.corpus.jobs import Jobs
from onomast.corpus.review.store import Reviews
from onomast.errors import OnomastError
from onomast.files import Source
from onomast.formats import FormatOptions
from onomast.settings import Settings
from onomast.store import Store
from onomast.store.contents import holdings
from onomast.store.migrations import VERSION_TABLE
from onomast.store.replies import User, get_reply, put_replies
from onomast.store.tables import all_tables

WRITER = """
import sys
from onomast.settings import Settings
from onomast.store import Store
from onomast.store.replies import put_replies
with Store(Settings.load()) as store:
    for number in range(50):
        put_replies(store, [(f"{sys.argv[1]}-{number}", "m", b"x"), ("shared", "m", b"y")])
print("alembic" in sys.modules)
"""


def counts():
    with Store(Settings.load()) as store:
        return {holding.model: holding.count for holding in holdings(store)}


def home_bytes():
    return b"".join(path.read_bytes() for path in Path(os.environ["ONOMAST_HOME"]).iterdir())


def test_the_revisions_make_the_tables_that_the_code_declares(any_store):
    with Store(Settings.load()) as store, store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, all_tables()) == []


def test_several_processes_create_and_fill_one_store(any_store):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name], stdout=subprocess.DEVNULL) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert counts() == {"m": 151}


def test_threads_open_and_share_a_store(any_store):
    with ThreadPoolExecutor(8) as pool:
        stores = list(pool.map(lambda _: Store(Settings.load()), range(4)))
        list(pool.map(lambda number: put_replies(stores[0], [(str(number), "m", b"\0\xff")]), range(100)))
    assert (counts(), get_reply(stores[1], "7")) == ({"m": 100}, b"\0\xff")
    for store in stores:
        store.close()


def test_alembic_is_not_loaded_for_a_store_that_is_up_to_date():
    counts()
    assert subprocess.check_output([sys.executable, "-c", WRITER, "a"], text=True) == "False\n"


def test_a_store_of_the_first_revision_keeps_its_replies():
    with Store(Settings.load()) as store:
        put_replies(store, [("key", "m", b"kept")])
        later = [table for table in all_tables().sorted_tables if table.name not in ("replies", "batches")]
        with store.writing() as connection:
            all_tables().drop_all(connection, later)
            connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '0001'"))
    assert counts() == {"m": 1}


def test_a_store_of_revision_0003_keeps_all_that_it_holds(any_store):
    def rows(connection):
        return {name: connection.execute(text(f"SELECT * FROM {name}")).all() for name in old_tables}

    old_tables = ("replies", "jobs", "job_files", "review_files", "reviews")
    with Store(Settings.load()) as store:
        with store.writing() as connection:
            all_tables().drop_all(connection)
            connection.execute(text(f"DROP TABLE {VERSION_TABLE}"))
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "onomast.store:migrations")
            upgrade(config, "0003")
        put_replies(store, [("key", "m", b"paid for")])
        job = Jobs(store).add("", [Source("a.txt", b"Ulm")], [], {"model": "m"})
        Reviews(store, "").add(Source("b.txt", b"Bonn"), "", FormatOptions())
        with store.reading() as connection:
            before = rows(connection)
    with Store(Settings.load()) as store:
        with store.reading() as connection:
            assert all(before.values()) and rows(connection) == before
        put_replies(store, [("new", "m", b"of the job")], User(job=job))
        Jobs(store).delete("", job)
        assert (get_reply(store, "key"), get_reply(store, "new")) == (b"paid for", None)


def test_a_store_from_a_newer_version_is_refused(any_store):
    with Store(Settings.load()) as store, store.writing() as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(OnomastError, match="newer Onomast"):
        Store(Settings.load())


def test_only_the_owner_can_read_the_files(tmp_path):
    home = tmp_path / "a 100% new?home"
    with Store(Settings.load(home=home)) as store:
        put_replies(store, [("key", "m", b"x")])
        assert [stat.S_IMODE(path.stat().st_mode) for path in (home, *home.iterdir())] == [0o700, 0o600, 0o600, 0o600]


def test_a_home_that_cannot_be_written_is_named_before_any_call(cli, model, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ONOMAST_HOME", str(tmp_path / "file" / "home"))
    run = cli("annotate", "-", stdin=b"Kant")
    assert (run.status, model.bodies) == (1, [])
    assert "ONOMAST_HOME" in run.err
    assert cli("annotate", "-", "--no-cache", stdin=b"Kant").status == 0


def test_a_damaged_file_is_named(cli):
    Path(os.environ["ONOMAST_HOME"], "store.sqlite").write_bytes(b"no database" * 100)
    assert "The file is damaged" in cli("store").err


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("postgresql://me:hunter2@127.0.0.1:{port}/db", 1),
        ("postgres://me@127.0.0.1:{port}/db?password=hunter2", 1),
        ("postgresql://me:hunter2@127.0.0.1:port/db", 2),
        ("mysql://me:hunter2@127.0.0.1:{port}/db", 2),
        ("hunter2", 2),
    ],
)
def test_no_message_shows_the_password(cli, monkeypatch, url, status):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ONOMAST_STORE", url.format(port=silent.getsockname()[1]))
        run = cli("store")
    assert run.status == status
    assert "hunter2" not in run.err + run.out


def test_the_api_key_is_not_stored(cli, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    url = model.url.replace("//", "//me:hunter2@")
    assert cli("annotate", "-", "--base-url", url, stdin=b"Kant").status == 0
    assert b"Kant" in home_bytes()
    assert b"sk-made-up" not in home_bytes()
    assert b"hunter2" not in home_bytes()


def test_the_command_shows_and_deletes(cli, model, any_store, monkeypatch):
    cli("annotate", "-", "--model", "openai:a", stdin=b"Kant")
    cli("annotate", "-", "--model", "openai:b", stdin=b"Kant")
    assert [line.split()[:2] + line.split()[-1:] for line in cli("store").out.splitlines()[1:]] == [
        ["1", "replies", "openai:a"],
        ["1", "replies", "openai:b"],
    ]
    assert cli("store", "delete", "replies").status == 2
    assert cli("store", "delete", "nonsense", "--yes").status == 2
    cli("store", "delete", "replies", "--model", "openai:a", "--yes")
    cli("store", "delete", "all", "--older-than", 1, "--yes")
    assert counts() == {"openai:b": 1}

    later = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    cli("store", "delete", "all", "--older-than", 1, "--yes")
    assert "It is empty" in cli("store", "show").out
    assert b"Kant" not in home_bytes()
