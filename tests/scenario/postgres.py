"""
A Postgres server of the tests' own, and PgBouncer, from the distribution's packages.

As a program, `postgres.py [--pgmq] PROGRAM...` runs programs beside new servers. TEST_POSTGRES and
TEST_PGBOUNCER tell them how to connect, and with --pgmq, TEST_PGMQ_SQL names its install script.
"""

import contextlib
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import ports
import wait

ROLE = "hookgate"  # owns the databases that it makes, and is no superuser
PRODUCER = "producer"  # has been granted nothing
PASSWORD = "open-sesame"
PGMQ_VERSION = "0.33.7"

# Settings for tests, in which a server's processes may crash but its machine does not.
HASTY = {"fsync": "off", "wal_level": "minimal", "max_wal_senders": 0, "shared_buffers": "32MB"}


def find_program(program):
    """Debian keeps the server's programs, and PgBouncer, off a user's PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("POSTGRES_BIN", ""), *map(str, versions), os.environ["PATH"]]
    found = shutil.which(program, path=":".join([*filter(None, folders), "/usr/sbin"]))
    assert found, f"{program} is missing (Debian packages: postgresql pgbouncer)"
    return found


def _account():
    """Neither program will run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def pgmq_sql():
    """The plain-SQL install of pgmq, which its makers' crate carries. Cargo keeps the download."""
    registry = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / "registry/src"
    pattern = f"*/pgmq-{PGMQ_VERSION}/src/install/embedded/sql/pgmq.sql"
    if not any(registry.glob(pattern)):
        subprocess.run(["cargo", "info", "-q", f"pgmq@{PGMQ_VERSION}"], check=True, cwd="/")
    return next(registry.glob(pattern))


class _Server:
    """A child with a folder, a log and a loopback port of its own."""

    def __init__(self, under=None):
        self.folder = Path(tempfile.mkdtemp(prefix="hookgate-postgres-", dir=under))
        if account := _account():
            os.chown(self.folder, account["user"], account["group"])
        self.port = ports.reserve()
        self._child = None

    def url(self, database, role=ROLE):
        return f"postgres://{role}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def queue(self, database):
        """The gateway's settings for it."""
        return {"queue": {"plugin": "postgres", "url": self.url(database)}}

    @property
    def pid(self):
        return self._child.pid

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def _spawn(self, *command):
        with open(self.folder / "log", "ab") as log:
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **_account())

    def _serve(self, *command):
        def ready():
            assert self._child.poll() is None, self.log
            probe = [find_program("pg_isready"), "-q", "-d", self.url("postgres")]
            return subprocess.run(probe, check=False).returncode == 0

        self._child = self._spawn(*command)
        wait.until(ready, f"{command[0]} to start")

    def _end(self, how):
        if self._child:
            self._child.send_signal(how)
            self._child.wait(wait.PATIENCE)
            self._child = None

    def close(self):
        self._end(signal.SIGQUIT)
        shutil.rmtree(self.folder)


class Postgres(_Server):
    """Running once it is made. Its time zone is not UTC."""

    def __init__(self, under=None, **settings):
        super().__init__(under)
        self._numbers = itertools.count(1)
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "timezone": "America/Sao_Paulo",
            **settings,
        }
        with contextlib.ExitStack() as undo:
            undo.callback(self.close)
            (self.folder / "password").write_text(PASSWORD)
            initdb = self._spawn(
                *(find_program("initdb"), "-D", "data", "-U", "postgres", "--pwfile=password"),
                *("--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync"),
            )
            assert initdb.wait() == 0, self.log
            self.start()
            roles = f"""CREATE ROLE {ROLE} LOGIN CREATEDB PASSWORD '{PASSWORD}';
                        CREATE ROLE {PRODUCER} LOGIN PASSWORD '{PASSWORD}' ROLE {ROLE}"""
            self.sql("postgres", roles, role="postgres")
            undo.pop_all()

    def start(self):
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        self._serve(find_program("postgres"), "-D", "data", *options)

    @property
    def backends(self):
        """The ids of its other processes."""
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children")
        return [int(pid) for pid in children.read_text().split()]

    def stop(self):
        self._end(signal.SIGINT)

    def crash(self):
        """Ends every process with no checkpoint, so the next start recovers from the log."""
        self._end(signal.SIGQUIT)

    def restart(self):
        self.stop()
        self.start()

    def sql(self, database, text, role=ROLE):
        """Returns what it printed: a line for each row, with | between columns."""
        command = self._psql(database, role)
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @contextlib.contextmanager
    def transaction(self, database, query):
        """Gives the one row of a query, whose transaction lasts as long as the block."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(self._psql(database, ROLE), **pipes) as psql:
            print(f"BEGIN ISOLATION LEVEL REPEATABLE READ; {query};", file=psql.stdin, flush=True)
            yield psql.stdout.readline().strip()
            psql.communicate("COMMIT")
        assert psql.returncode == 0

    def _psql(self, database, role):
        return [find_program("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", self.url(database, role)]

    def new_database(self, pgmq=None, alone=False):
        """
        Returns its name. With `pgmq`, it has pgmq installed, and a queue of that name. With
        `alone`, the earlier ones are dropped.
        """
        name = f"test_{next(self._numbers)}"
        drop = r"""SELECT format('DROP DATABASE %I WITH (FORCE)', datname) FROM pg_database
                   WHERE starts_with(datname, 'test_') \gexec"""
        # Only a superuser can drop one in which autovacuum is at work.
        script = f"{drop if alone else ''}\nCREATE DATABASE {name} OWNER {ROLE}"
        self.sql("postgres", script, role="postgres")
        if pgmq:
            self.sql(name, f"{pgmq_sql().read_text()};\nSELECT pgmq.create('{pgmq}')")
        return name


class PgBouncer(_Server):
    """In transaction mode, in front of every database of a server. Running once it is made."""

    def __init__(self, postgres):
        super().__init__()
        (self.folder / "users").write_text(f'"{ROLE}" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(f"""
[databases]
* = host=127.0.0.1 port={postgres.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {self.port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
server_round_robin = 1
server_login_retry = 1
""")
        self._serve(find_program("pgbouncer"), "pgbouncer.ini")


def main(programs):
    environment = dict(os.environ)
    if programs[0] == "--pgmq":
        environment["TEST_PGMQ_SQL"], programs = str(pgmq_sql()), programs[1:]
    with (
        contextlib.closing(Postgres(**HASTY)) as postgres,
        contextlib.closing(PgBouncer(postgres)) as pool,
    ):
        environment |= {"TEST_POSTGRES": postgres.url(""), "TEST_PGBOUNCER": pool.url("")}
        return sum(subprocess.call([program], env=environment) != 0 for program in programs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
