"""Runs a local Label Studio, which has its own venv and by default admits no other machine."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import msgspec
import platformdirs
from filelock import FileLock

from goldspan.corpora.errors import GoldspanError, InputError, import_extra
from goldspan.corpora.files.atomic import atomic_file
from goldspan.corpora.notes import note

from .client import Credentials, server_url
from .server_python import find_python, has_usable_python

if TYPE_CHECKING:
    from psutil import Process

SERVER_VERSION = "1.23.2"
STATE_VERSION = 1
LOOPBACK, EVERY_ADDRESS, FIRST_PORT = "127.0.0.1", "0.0.0.0", 8080
_START_SECONDS, _STOP_SECONDS = 600, 20
_PURPOSE = "Running Label Studio"
# The keys with which annotators choose the label of a new span.
LABEL_KEYS = "1234567890"

# The server reads bare names such as HOST, DEBUG and PASSWORD, so it inherits only these.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR")
_INHERITED_ON_WINDOWS = ("TEMP", "SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
_SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",  # Heeded on the first start only.
    # Its tips panel makes the server fetch from GitHub, and has no switch. A proxy without a host
    # fails that request before any connection is made.
    "https_proxy": "http://",
    # A label's key would relabel the selected span, so it unselects first. The editor ignores the
    # modifier `none`, but without one it would drop these bindings along with the labels' own.
    "EDITOR_KEYMAP": json.dumps({"region:unselect": {"key": ",none+".join("u" + LABEL_KEYS)}}),
    # Whoever looks into a project would keep a task from its owner for a day.
    "TASK_LOCK_TTL": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
}
# The server's own entry point, less the access log, which would hold the invite link's token. Its
# LOGIN_URL is a fixed path, which leads out of a proxy's prefix; the route's name does not.
_LAUNCHER = """
import logging
from django.conf import settings
from django.core.signals import request_started
from label_studio.server import main

logging.getLogger('django.server').addFilter(lambda record: False)
request_started.connect(lambda **_: setattr(settings, 'LOGIN_URL', 'user-login'), weak=False)
main()
"""

# Windows has no sessions: without these, the server would end with the user's console.
if sys.platform == "win32":
    _DETACHED = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
else:
    _DETACHED = 0


class NoHomeError(GoldspanError):
    """The user has no home folder, as in a container that runs under a user id of its own."""


class ServerState(msgspec.Struct):
    """Holds the server's login and address, as stored in secrets.json."""

    v: int = STATE_VERSION
    login: str = "lead@example.org"
    password: str = msgspec.field(default_factory=lambda: secrets.token_urlsafe(15))
    token: str = msgspec.field(default_factory=lambda: secrets.token_hex(20))
    host: str = LOOPBACK
    port: int | None = None
    pid: int | None = None
    public_url: str | None = None  # The address of a proxy before it.

    def __repr__(self) -> str:
        return f"ServerState(host={self.host!r}, port={self.port}, pid={self.pid})"

    def credentials(self) -> Credentials:
        """Return the address and token with which this machine reaches the server."""
        if self.host != EVERY_ADDRESS:
            url = f"http://{self.host}:{self.port}"
            return Credentials(url, self.token, self.public_url, own=True)
        public_url = self.public_url or f"http://{socket.gethostname()}:{self.port}"
        return Credentials(f"http://{LOOPBACK}:{self.port}", self.token, public_url, own=True)


class LocalServer:
    """Installs, starts and stops the server whose data is in `home`."""

    def __init__(self) -> None:
        named = os.environ.get("GOLDSPAN_STUDIO_HOME")

        def home(app: str) -> Path:
            if named:
                return Path(named).expanduser().absolute()
            return platformdirs.user_data_path(app) / "studio"

        self.home = _user_folder(home, "GOLDSPAN_STUDIO_HOME").resolve()
        self.log = self.home / "server.log"
        self._state_file = self.home / "secrets.json"
        self._data = self.home / "data"

    @property
    def venv(self) -> Path:
        """Return where Label Studio is installed. Finding and stopping it do not need this."""
        cache = _user_folder(platformdirs.user_cache_path, "XDG_CACHE_HOME")
        return cache / f"label-studio-{SERVER_VERSION}"

    @property
    def _scripts(self) -> Path:
        return self.venv / ("Scripts" if os.name == "nt" else "bin")

    @property
    def _installed(self) -> Path:
        return self.venv / "installed"

    @property
    def is_installed(self) -> bool:
        """Tell whether the venv is complete and its Python is still there."""
        has_python = shutil.which("python", path=self._scripts) and has_usable_python(self.venv)
        return self._installed.exists() and bool(has_python)

    def state(self) -> ServerState | None:
        """Read the stored state, or return None if the server was never started."""
        if not self._state_file.exists():
            return None
        try:
            fields = msgspec.json.decode(self._state_file.read_bytes(), type=dict)
            if fields.get("v", 1) > STATE_VERSION:
                raise InputError("a newer goldspan wrote this. Upgrade goldspan.", self._state_file)
            return msgspec.convert(fields, ServerState)
        except msgspec.DecodeError as error:
            raise InputError(f"the file is damaged ({error}).", self._state_file) from None

    def process(self) -> "Process | None":
        """Return the server's process, or None if it is not running.

        Process ids are reused, so the process must also be serving this data folder.
        """
        state = self.state()
        if state is None or state.pid is None:
            return None
        psutil = import_extra("psutil", "studio", _PURPOSE)
        try:
            process: Process = psutil.Process(state.pid)
            return process if str(self._data) in process.cmdline() else None
        except psutil.Error:
            return None

    def start(
        self,
        host: str | None,
        port: int | None,
        public_url: str | None,
    ) -> ServerState:
        """Start it unless it runs. A `public_url` of None keeps the last one, and "" drops it."""
        public_url = public_url and _canonical(server_url(public_url, "--public-url"))
        for module in ("psutil", "label_studio_sdk"):
            import_extra(module, "studio", _PURPOSE)
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.home / ".lock"):
            if self.state() is None and self._data.exists():
                raise GoldspanError(
                    f"{self._data} holds a server's data, but {self._state_file} with its login "
                    "is gone. Restore it, or set GOLDSPAN_STUDIO_HOME to a new folder."
                )
            state = self.state() or ServerState()
            public_url = state.public_url if public_url is None else public_url or None
            asked = (host or state.host, port or state.port, public_url)
            if self.process() is None:
                self._install()
                state.host, state.public_url = host or LOOPBACK, public_url
                state.port = _choose_port(state.host, port, state.port)
                first = "" if self._data.exists() else " (about a minute, the first time)"
                note(f"Starting Label Studio{first}...")
                self._launch(state)
            elif asked != (state.host, state.port, state.public_url):
                behind = f", behind {state.public_url}" if state.public_url else ""
                raise GoldspanError(
                    f"Label Studio is running on {state.host}, port {state.port}{behind}. "
                    "Run `goldspan studio stop` before starting it elsewhere."
                )
            self._await_health(state)
        return state

    def stop(self) -> bool:
        """Stop the server, and return whether it was running."""
        process = self.process()
        if process is None:
            return False
        import psutil

        deadline = time.monotonic() + _STOP_SECONDS
        for one in self._serving(process):
            with suppress(psutil.NoSuchProcess):
                one.terminate()
                # It shows as a zombie while its last threads still hold the port.
                while one.status() != psutil.STATUS_ZOMBIE or one.num_threads() > 1:
                    if time.monotonic() > deadline:
                        one.kill()
                    time.sleep(0.05)
        return True

    def _serving(self, process: "Process") -> list["Process"]:
        """List the server's processes, children first.

        On Windows, a venv's python.exe is only a launcher, and its child is the server.
        """
        import psutil

        found = [process]
        with suppress(psutil.Error):
            for child in process.children(recursive=True):
                with suppress(psutil.Error):
                    found += [child] if str(self._data) in child.cmdline() else []
        return found[::-1]

    def _install(self) -> None:
        """Install it in a venv that all homes share, since its pins clash with goldspan's."""
        self.venv.parent.mkdir(parents=True, exist_ok=True)
        log = self.venv.parent / "install.log"
        with FileLock(self.venv.parent / "install.lock"):
            if self.is_installed:
                return
            python = find_python()
            self._installed.unlink(missing_ok=True)
            note(f"Installing Label Studio {SERVER_VERSION} in {self.venv} (1 GB, once)...")
            pip = [str(self._scripts / "python"), "-m", "pip", "install", "--no-input"]
            pip.append("--no-compile")  # Most of what it installs is never imported.
            commands = (
                [*python, "-m", "venv", "--clear", str(self.venv)],
                [*pip, f"label-studio=={SERVER_VERSION}"],
            )
            # What pins or adds packages for goldspan's venv must not reach this one.
            foreign = ("PIP_CONSTRAINT", "PYTHONPATH", "LABEL_STUDIO_API_KEY")
            env = {name: value for name, value in os.environ.items() if name not in foreign}
            with log.open("wb") as output:
                for command in commands:
                    if subprocess.call(command, stdout=output, stderr=output, env=env):
                        raise GoldspanError(f"Installing Label Studio failed.\n{_tail(log)}")
            self._installed.touch()

    def _launch(self, state: ServerState) -> None:
        self._save(state)  # The secrets must outlive a crash once the database has them.
        self._data.mkdir(mode=0o700, exist_ok=True)
        names = (*_INHERITED, *_INHERITED_ON_WINDOWS)
        env = {name: os.environ[name] for name in names if name in os.environ} | _SETTINGS
        env |= _proxy_settings(state.public_url) if state.public_url else {}
        # Secrets go in the environment, since any user can read a command line.
        env |= {
            "LABEL_STUDIO_BASE_DATA_DIR": str(self._data),
            "LABEL_STUDIO_USERNAME": state.login,
            "LABEL_STUDIO_PASSWORD": state.password,
            "LABEL_STUDIO_USER_TOKEN": state.token,
        }
        command = [str(self._scripts / "python"), "-P", "-c", _LAUNCHER, "start", "--no-browser"]
        # --host would leave it listening on every address.
        command += ["--internal-host", state.host, "--port", str(state.port)]
        self.log.touch(mode=0o600)
        with self.log.open("wb") as output:
            child = subprocess.Popen(
                [*command, "--data-dir", self._data],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self.home,
                env=env,
                start_new_session=True,
                creationflags=_DETACHED,
            )
        state.pid = child.pid
        self._save(state)
        while child.poll() is None and self.process() is None:
            time.sleep(0.01)  # For a moment, a new process shows no command line.

    def _await_health(self, state: ServerState) -> None:
        """Wait until it answers, and store its port, since it moves if its own was just taken."""
        import httpx
        import psutil

        deadline = time.monotonic() + _START_SECONDS
        with httpx.Client(trust_env=False) as http:
            while (process := self.process()) and time.monotonic() < deadline:
                for one in self._serving(process):
                    with suppress(httpx.TransportError, psutil.NoSuchProcess):
                        ends = [end for end in one.net_connections() if end.status == "LISTEN"]
                        if ends:
                            state.pid, state.port = one.pid, ends[0].laddr.port
                            if http.get(f"{state.credentials().url}/health").is_success:
                                return self._save(state)
                time.sleep(0.2)
        self.stop()
        raise GoldspanError(f"Label Studio did not start.\n{_tail(self.log)}")

    def _save(self, state: ServerState) -> None:
        with atomic_file(self._state_file) as draft:
            draft.chmod(0o600)
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(state)))


def _user_folder(find: Callable[[str], Path], variable: str) -> Path:
    # Without a home, platformdirs raises an error or, in older versions, keeps the `~`.
    with suppress(RuntimeError):
        if (folder := find("goldspan")).is_absolute():
            return folder
    raise NoHomeError(f"A local Label Studio needs a home folder. Set HOME or {variable}.")


def _canonical(url: str) -> str:
    """Spell an address as a browser's Origin header does, which the server compares exactly."""
    parts = urlsplit(url)
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}://{host}{parts.path}"


def _proxy_settings(public_url: str) -> dict[str, str]:
    parts = urlsplit(public_url)
    return {
        "LABEL_STUDIO_HOST": public_url,
        "CSRF_TRUSTED_ORIGINS": f"{parts.scheme}://{parts.netloc}",
        "SESSION_COOKIE_SECURE": str(int(parts.scheme == "https")),
    }


def _choose_port(host: str, asked: int | None, earlier: int | None) -> int:
    """Keep to the earlier port if nothing else is asked for, since people hold links to it."""
    fixed = asked or earlier
    for port in [fixed] if fixed else range(FIRST_PORT, FIRST_PORT + 100):
        try:
            socket.create_server((host, port)).close()
        except OSError as error:
            problem = str(error.strerror).partition(" (while")[0]
        else:
            return port
    raise GoldspanError(
        f"Cannot listen on {host}, port {port}: {problem}. Name another --port or --host."
    )


def _tail(log: Path) -> str:
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines()[-8:]
    return "\n".join([f"The end of {log}:", *lines])
