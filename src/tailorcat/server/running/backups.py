"""A backup is a zip of the database, as it stood at one instant, and the secret key."""

import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from datetime import datetime
from pathlib import Path

from tailorcat.errors import UserError
from tailorcat.server.running.database import store_for
from tailorcat.server.running.folder import DATABASE, SECRET, VERSION, Folder, connect, newer, sync

_JOURNALS = tuple(f"{DATABASE}-{ending}" for ending in ("wal", "shm", "journal"))


def _stamp() -> str:
    return f"{datetime.now():%Y-%m-%d-%H%M%S}"


def _refuse_postgres(folder: Folder, cure: str) -> None:
    if (store := store_for(folder)) is not folder:
        raise UserError(
            f'DATABASE_URL puts the data in {store.name}. {cure} --dbname="$DATABASE_URL"\n'
            "pg_dump and pg_restore come with PostgreSQL. For a data folder, unset DATABASE_URL."
        )


def back_up(folder: Folder, output: str | None = None) -> Path:
    """`output` is a new file, or a folder to put one in. It appears whole or not at all."""
    _refuse_postgres(folder, "Back it up with: pg_dump --format=custom --file=FILE")
    folder.require_data()
    target = Path(output or ".").expanduser()
    if target.is_dir():
        target /= f"tailorcat-backup-{_stamp()}.zip"
    if target.exists():
        raise UserError(f"{target} exists already. Choose another name, so that nothing is lost.")
    try:
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as scratch:
            _copy(folder, Path(scratch))
            packed = Path(scratch, "backup.zip")
            packed.touch(0o600)
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in DATABASE, SECRET:
                    archive.write(Path(scratch, name), name)
            sync(packed)
            packed.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise UserError(
            f"Cannot back up {folder.name} to {target}: {error}. Choose a folder that exists and has room."
        ) from None
    return target


def _copy(folder: Folder, scratch: Path) -> None:
    with folder.in_use(), connect(folder.database) as database:
        (scratch / DATABASE).touch(0o600)
        # One read transaction, which holds up no writer. Unlike a copy of the file, it includes the write-ahead log.
        database.execute("VACUUM INTO ?", (str(scratch / DATABASE),))
        shutil.copy(folder.secret, scratch)


def restore(folder: Folder, backup: str) -> Path | None:
    """Put a backup, or another data folder, in place. Returns the folder that keeps what it replaced, if anything."""
    _refuse_postgres(folder, "Stop the servers, and restore to an empty database with: pg_restore FILE")
    source = Path(backup).expanduser()
    if not source.exists():
        raise UserError(f"There is no file {backup}. Check its name.")
    folder.make()
    try:
        with tempfile.TemporaryDirectory(prefix=".restore-", dir=folder.path) as name:
            scratch = Path(name)
            unpack(source, scratch)
            with folder.restoring():
                kept = _keep(folder)
                for journal in _JOURNALS:
                    (folder.path / journal).unlink(missing_ok=True)
                for part in DATABASE, SECRET:
                    (scratch / part).replace(folder.path / part)
    except OSError as error:
        raise UserError(f"Cannot restore {backup} to {folder.name}: {error}. Check for room and permission.") from None
    return kept


def unpack(source: Path, scratch: Path) -> None:
    """Everything is checked before the server is disturbed."""
    try:
        if source.is_dir():
            Folder(source).require_data()
            _copy(Folder(source), scratch)
        else:
            with zipfile.ZipFile(source) as archive:
                archive.extractall(scratch, (DATABASE, SECRET))
        with connect(scratch / DATABASE) as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise newer(source)
            database.execute("SELECT count(*) FROM tailorcat_answer")
            sound = database.execute("PRAGMA quick_check").fetchone() == ("ok",)
            database.execute("PRAGMA journal_mode=WAL")
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, sqlite3.Error):
        sound = False
    if not sound or not (scratch / SECRET).read_bytes().strip():
        raise UserError(f"{source} is damaged, or `tailorcat backup` did not make it. Nothing was changed.")
    for name in DATABASE, SECRET:
        (scratch / name).chmod(0o600)
        sync(scratch / name)


def _keep(folder: Folder) -> Path | None:
    """The files are copied as they are, because a damaged database is a common reason to restore."""
    if not folder.has_data():
        return None
    kept = Path(tempfile.mkdtemp(prefix=f"replaced-{_stamp()}-", dir=folder.path))
    for name in DATABASE, SECRET, *_JOURNALS:
        if (folder.path / name).exists():
            sync(Path(shutil.copy(folder.path / name, kept)))
    return kept
