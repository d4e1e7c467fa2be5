"""A real PostgreSQL server on loopback, for the length of the test run."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest


def _programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


@pytest.fixture(scope="session")
def postgres_server():
    programs = _programs()
    if programs is None:
        pytest.skip("PostgreSQL is not installed")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        as_user = {}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # the server refuses to run as root
            shutil.chown(folder, "postgres")
            as_user = {"user": "postgres"}

        def run(program, *arguments):
            command = [programs / program, "-D", Path(folder, "data"), *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **as_user)

        run("initdb", "-U", "memkit", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        with Path(folder, "data", "postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write(f"port={port}\nlisten_addresses='127.0.0.1'\n")
            settings.write("unix_socket_directories=''\nfsync=off\n")
        run("pg_ctl", "-w", "-l", Path(folder, "log"), "start")
        try:
            yield f"postgresql://memkit@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.fixture
def postgres_url(postgres_server):
    """The address of a new, empty database."""
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as db:
        db.execute(f"CREATE DATABASE {name}")
        yield f"{postgres_server}/{name}"
        db.execute(f"DROP DATABASE {name} WITH (FORCE)")
