"""A server to link to, on loopback."""

import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from engine import Engine
from tests.gateway.loopback import eventually
from tests.support import report

SSHD = shutil.which("sshd", path=f"{os.defpath}:/usr/sbin")


class Server:
    """An sshd of the test's own, the `ssh` that knows it as "server", and the engine and home behind it."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "it's a $(home)"
        self.home.mkdir(parents=True)
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host\n"
            f"AuthorizedKeysFile {folder}/user.pub\n"
            "PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n"
        )
        (folder / "ssh_config").write_text(
            f"Host server\nHostName 127.0.0.1\nPort {self.port}\nUser {getpass.getuser()}\n"
            f"IdentityFile {folder}/user\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {folder}/known\nStrictHostKeyChecking accept-new\n"
        )
        self._script("bin/ssh", f'exec {shutil.which("ssh")} -F {folder}/ssh_config "$@"')
        self.install()
        self.start()

    def _script(self, name, body):
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o700)
        return path

    def install(self, version=None):
        patch = f"import engine.version as v; v.VERSION = {version!r}; " if version else ""
        program = shlex.join([sys.executable, "-P", "-c", f"{patch}from engine.cli import main; main()"])
        models = os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface")
        own = f"echo $$ > {self.folder}/pid; "
        own += f"export HOME={self.folder} HF_HOME={shlex.quote(models)}"
        self.engine = self._script("the engine; true", f'{own}; exec {program} "$@"')

    def start(self):
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)
        self._sshd = subprocess.Popen(
            [SSHD, "-D", "-f", self.folder / "sshd_config"], stderr=subprocess.DEVNULL
        )
        eventually(self._is_listening)

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def signal_engine(self, number):
        with suppress(FileNotFoundError, ProcessLookupError):
            os.kill(int((self.folder / "pid").read_text()), number)

    def stop(self):
        self._sshd.terminate()
        self._sshd.wait()

    def cut_off(self):
        self.stop()
        self.signal_engine(signal.SIGKILL)

    def link(self, *flags):
        return report("link", "server", "--engine", self.engine, "--home", self.home, *flags)

    def said(self):
        with Engine(self.home) as memory:
            return [text for (text,) in memory.sql("SELECT text FROM messages ORDER BY at").rows]
