"""Running fslab as a user does: in its own process, in a folder of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from tests.forking import run_forked

ROOT = Path(__file__).parents[1]
FSLAB = (sys.executable, "-m", "fslab")


class Project:
    def __init__(self, path):
        self.path = path
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("MLFLOW_", "DVC_"))}
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def start(self, *command, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen(command, cwd=self.path, env=self.env, **options)

    def call(self, *command, status=0, **options):
        done = subprocess.run(
            command,
            cwd=self.path,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=500,
            **options,
        )
        return checked(done, status)

    def fslab(self, *arguments, status=0, **options):
        if options or ("study" in arguments and "n_jobs=1" not in arguments):  # workers need this
            return self.call(*FSLAB, *arguments, status=status, **options)
        return checked(run_forked(arguments, self.path, self.env, 500), status)

    def without_workers(self):
        """Let studies run in their own process, since each worker would import everything anew."""
        self.env["LOKY_MAX_CPU_COUNT"] = "1"

    @property
    def client(self):
        from mlflow import MlflowClient

        return MlflowClient(self.env.get("MLFLOW_TRACKING_URI", f"sqlite:///{self.path}/mlflow.db"))

    def runs(self, status="FINISHED"):
        """Oldest first."""
        client = self.client
        experiments = [each.experiment_id for each in client.search_experiments()]
        return client.search_runs(experiments, f"status = '{status}'")[::-1]

    def count(self, status):
        """The number of runs, without disturbing a process that is still making the store."""
        return len(self.runs(status)) if (self.path / "mlflow.db").exists() else 0

    @contextmanager
    def serving(self, *command):
        """Run a server, and stop it with all that it started."""
        process = self.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            yield process
        finally:
            kill_tree(process)


def checked(done, status):
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def artifact(run, name):
    return Path(run.info.artifact_uri.removeprefix("file://")) / name


def kill_tree(process):
    if process.poll() is None:
        for each in [process, *psutil.Process(process.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def working_in(folder):
    """Use the store of a folder in this process. Opening one changes MLflow's global settings."""
    import mlflow

    with chdir(folder), patch.dict(os.environ), patch.object(sys, "path", list(sys.path)):
        mlflow.set_tracking_uri(None)
        try:
            yield
        finally:
            mlflow.set_tracking_uri(None)
