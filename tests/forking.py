"""Running a command in a process that is forked with the slow libraries already imported.

Imports take most of a short command's time. Tests of starting up use a new interpreter instead.
"""

import multiprocessing
import os
import sys
from importlib import reload
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.preloaded"])


def run_forked(arguments, folder, environment, timeout):
    """What ``subprocess.run`` gives for ``fslab ARGUMENTS``."""
    with TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("out", "err")]
        process = _context.Process(target=_main, args=(arguments, folder, environment, streams))
        process.start()
        process.join(timeout)
        process.kill()
        return CompletedProcess(arguments, process.exitcode, *map(Path.read_text, streams))


def _main(arguments, folder, environment, streams):
    import fslab.experiment
    from fslab.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    reload(fslab.experiment)  # which sets variables of its own
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    sys.argv = ["fslab", *map(str, arguments)]
    sys.exit(main())
