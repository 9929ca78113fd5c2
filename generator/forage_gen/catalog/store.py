"""Numbered versions of an overlay, in PostgreSQL or SQLite. It needs the extra `store`.

Rows are only ever inserted: the highest number is current, and the others are archived.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import unquote

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from forage_gen.base.files import MAX_TEXT_BYTES, check_size
from forage_gen.base.problems import ForageError, InputError, Problem, error
from forage_gen.base.yaml_editor import CannotEdit
from forage_gen.catalog.overlay import Overlay
from forage_gen.catalog.overlay_file import EMPTY, overlay_text, stamped, with_entries
from forage_gen.catalog.overlay_reader import overlay_document, read_overlay
from forage_gen.compat.facts import Catalog

# The version of these tables. Every later release must read every earlier one.
FORMAT = 1

_TABLES = sql.MetaData()
_FORMAT = sql.Table("forage_catalog_format", _TABLES, sql.Column("format", sql.Integer))
_VERSIONS = sql.Table(
    "forage_catalog_versions",
    _TABLES,
    sql.Column("version", sql.Integer, primary_key=True, autoincrement=False),
    *(
        sql.Column(name, sql.Text, nullable=False)
        for name in ("created", "author", "message", "bundled", "overlay")
    ),
)
_REFUSAL = "'catalog versions are immutable'"
_GUARDS = {
    "sqlite": [
        f"CREATE TRIGGER forage_catalog_no_{verb} BEFORE {verb} ON {_VERSIONS.name} "
        f"BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END"
        for verb in ("update", "delete")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION forage_catalog_refuse() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN RAISE EXCEPTION {_REFUSAL}; END $$",
        f"CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON {_VERSIONS.name} "
        "EXECUTE FUNCTION forage_catalog_refuse()",
    ],
}
# Writers take turns, from before the tables exist. The number is "forage" in ASCII.
_LOCK = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": "SELECT pg_advisory_xact_lock(112628829087589)",
}
_CONNECT_SECONDS = 10
_LOCK_SECONDS = 60
# Each edit in place parses the text again. Beyond this many, it is written afresh.
_MOST_EDITS = 100


class Version(NamedTuple):
    """A line of the log. `bundled` is the bundled catalog that it was checked against."""

    version: int
    created: str
    author: str
    message: str
    bundled: str
    archived: bool


class Stored(NamedTuple):
    """The current version after a write, which made none if nothing changed."""

    version: int
    text: str
    is_new: bool


def _error(rule: str, detected: str, constraint: str, fix: str) -> Problem:
    return error(rule, "store", detected=detected, constraint=constraint, fix=fix)


def _bad_url(constraint: str) -> InputError:
    # The URL is not shown: where it cannot be parsed, nor can its password be found.
    fix = "Write `postgresql://USER@HOST/DATABASE`, or the path of a SQLite file."
    return InputError([_error("store-url", "the store's URL", constraint, fix)])


def _parse(text: str) -> sql.URL:
    if text.startswith("file:"):
        text = unquote(re.sub("^file:(//(localhost)?)?", "", text))
    elif re.search(r"password\s*=|:.*@", text) and "://" not in text:
        raise _bad_url("it has no scheme")
    if "://" not in text:
        url = sql.URL.create("sqlite", database=os.path.expanduser(text))
    elif text.partition("?")[0].count("@") > 1:
        raise _bad_url("an `@` in a password must be written `%40`")
    else:
        try:
            url = sql.make_url(text)
        except (ArgumentError, ValueError):
            raise _bad_url("it cannot be parsed") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise _bad_url("it must name a PostgreSQL database or a file")
    return sql.URL.create("sqlite", database=url.database)


class Store:
    def __init__(self, url: str, base: Catalog) -> None:
        self.base = base
        self._url = _parse(url)
        self._dialect = self._url.get_backend_name()
        self.name = str(self._url.database)
        options: dict[str, Any] = {"connect_args": {"timeout": _LOCK_SECONDS}}
        if self._dialect == "postgresql":
            host = self._url.host or self._url.query.get("host", "")
            port = f":{self._url.port}" if self._url.port else ""
            self.name = f"postgresql://{host}{port}/{self._url.database or ''}"
            timeout = self._url.query.get("connect_timeout", _CONNECT_SECONDS)
            options = {
                "connect_args": {"connect_timeout": timeout, "client_encoding": "utf8"},
                "isolation_level": "READ COMMITTED",
            }
        self._engine = sql.create_engine(self._url, poolclass=sql.NullPool, **options)

    def _unreachable(self, reason: str) -> InputError:
        for secret in (self._url.password, self._url.query.get("password")):
            if isinstance(secret, str) and secret:
                reason = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", reason)
        detected = f"cannot use the store {self.name}"
        fix = "Check the URL, and that the database is running."
        return InputError([_error("store-unreachable", detected, reason, fix)])

    @contextmanager
    def _connection(self, writing: bool = False) -> Iterator[sql.Connection | None]:
        """One transaction. A reader gets None from a database that has no versions yet."""
        if self._dialect == "sqlite" and not writing and not os.path.exists(self.name):
            raise self._unreachable("there is no such file; `forage-gen catalog push` makes it")
        try:
            with self._engine.begin() as connection:
                if writing:
                    connection.exec_driver_sql(_LOCK[self._dialect])
                exists = sql.inspect(connection).has_table(_FORMAT.name)
                if exists:
                    self._check_format(connection.scalar(sql.select(_FORMAT)))
                elif writing:
                    _TABLES.create_all(connection)
                    connection.execute(_FORMAT.insert().values(format=FORMAT))
                    for statement in _GUARDS[self._dialect]:
                        connection.exec_driver_sql(statement)
                yield connection if exists or writing else None
        except SQLAlchemyError as failure:
            first_line = str(getattr(failure, "orig", None) or failure).strip().partition("\n")[0]
            reason = re.sub(r"^.*failed: +(FATAL: +)?", "", first_line)
            raise self._unreachable(reason) from None

    def _check_format(self, found: object) -> None:
        if found != FORMAT:
            detected = f"format {found} in the store {self.name}"
            known = f"this forage-gen knows format {FORMAT}"
            raise InputError([_error("catalog-too-new", detected, known, "Upgrade forage-gen.")])

    def create(self) -> None:
        with self._connection(writing=True):
            pass

    def log(self) -> list[Version]:
        """Every version, newest first."""
        query = sql.select(*_VERSIONS.c[Version._fields[:-1]]).order_by(sql.desc("version"))
        with self._connection() as connection:
            rows = connection.execute(query).all() if connection else []
        return [Version._make((*row, index > 0)) for index, row in enumerate(rows)]

    def text(self, version: int | None = None) -> tuple[int, str]:
        """A version's number and overlay; by default the current one's. Version 0 is empty."""
        with self._connection() as connection:
            newest, text = _current(connection)
            if version is None or version == newest:
                return newest, text
            if version == 0:
                return 0, EMPTY
            if connection and 0 < version < newest:
                query = sql.select(_VERSIONS.c.overlay).where(_VERSIONS.c.version == version)
                return version, connection.execute(query).scalar_one()
        constraint = f"the store's newest is {newest}"
        fix = "`forage-gen catalog log` lists the versions."
        raise ForageError([_error("store-version-unknown", f"version {version}", constraint, fix)])

    def overlay(self, version: int, text: str) -> Overlay:
        return read_overlay(overlay_document(f"version {version}", text), self.base)

    def catalog(self, version: int | None = None) -> tuple[int, Catalog]:
        """A version's number, and the catalog with its overlay."""
        number, text = self.text(version)
        return number, self.overlay(number, text).over(self.base)

    def push(
        self,
        text: str,
        parent: int | None,
        author: str,
        message: str,
        merge: Callable[[int, str], str] | None = None,
    ) -> Stored:
        """Store a valid overlay after version `parent`, or what `merge` makes of that version."""

        def replace(newest: int, current: str) -> str:
            # An empty store takes a snapshot of another, and pushing twice is harmless.
            if not newest or stamped(text, newest) == current:
                return text
            fix = (
                f"`forage-gen catalog diff {min(parent or 0, newest)} {newest}` shows what it "
                f"lacks. Push with `--base {newest}` to merge the two."
            )
            _require_current(parent or 0, newest, fix)
            return merge(newest, current) if merge else text

        return self._write(replace, author, message)

    def amend(
        self, read: Callable[[Catalog], Overlay], parent: int | None, author: str, message: str
    ) -> Stored:
        """Add the entries that `read` finds valid over the current version."""

        def merge(newest: int, current: str) -> str:
            fix = f"Read the table again, and send `If-Match: {newest}` if the change still holds."
            _require_current(newest if parent is None else parent, newest, fix)
            overlay = self.overlay(newest, current)
            later = read(overlay.over(self.base))
            merged = overlay.updated(later)
            if merged.over(self.base) == overlay.over(self.base):
                return current
            if sum(len(e) for rows in later.entries.values() for e in rows.values()) <= _MOST_EDITS:
                with suppress(CannotEdit):
                    return with_entries(current, f"version {newest}", later, self.base)
            return overlay_text(merged)

        return self._write(merge, author, message)

    def _write(self, change: Callable[[int, str], str], author: str, message: str) -> Stored:
        with self._connection(writing=True) as connection:
            assert connection
            newest, current = _current(connection)
            text = change(newest, current)
            if text is current or (newest and stamped(text, newest) == current):
                return Stored(newest, current, False)
            text = stamped(text, newest + 1)
            check_size(len(text.encode()), MAX_TEXT_BYTES, "the new version")
            self.overlay(newest + 1, text)
            row = {
                "version": newest + 1,
                "created": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
                "author": _one_line(author),
                "message": _one_line(message),
                "bundled": self.base.version,
                "overlay": text,
            }
            connection.execute(_VERSIONS.insert().values(row))
        return Stored(newest + 1, text, True)


def _one_line(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text).strip()


def _current(connection: sql.Connection | None) -> tuple[int, str]:
    query = sql.select(_VERSIONS.c.version, _VERSIONS.c.overlay).order_by(sql.desc("version"))
    row = connection.execute(query.limit(1)).first() if connection else None
    return (row.version, row.overlay) if row else (0, EMPTY)


def _require_current(parent: int, newest: int, fix: str) -> None:
    if parent != newest:
        detected = f"a change to version {parent}" if parent else "an overlay that was not pulled"
        constraint = f"the store is at version {newest}"
        raise ForageError([_error("store-stale", detected, constraint, fix)])
