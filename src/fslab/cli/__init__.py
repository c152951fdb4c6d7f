"""The ``fslab`` command. Each subcommand is a module here with ``main(argv)``, imported on use."""

import argparse
import atexit
import gc
import os
import shlex
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from math import inf
from pathlib import Path

from fslab import __version__
from fslab.cli.console import start_logging
from fslab.errors import explain, redact, require
from fslab.experiment.environment import environment

COMMANDS = {
    "select": "say which columns to keep, what is lost without the rest, and why",
    "show": "print a run: its features, model and confusion matrix",
    "run": "run one job, or with -m a sweep of them",
    "study": "run a grid from conf/study/, in parallel and resumably",
    "init": "make a DVC project here, around a table of your own",
    "report": "turn tracked runs into an HTML page, tables and figures",
    "recommend": "say in seconds which methods are worth a study on a table",
    "knowledge": "grow, assess or build the recommender's knowledge base",
    "predict": "predict a file's rows with a run's model",
    "reduce": "write a file with only a run's features",
    "register": "give a run's model a name in MLflow's registry",
    "ui": "open the MLflow UI on this store",
    "list": "show the datasets, selectors, searches, learners and studies",
    "datasets": "copy the built-in tables to a folder",
}

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. FSLAB_DEBUG=1 shows tracebacks."""
    parser = argparse.ArgumentParser(
        prog="fslab",
        usage="fslab COMMAND [ARGS]",
        description="Which columns do you need, what do you lose without the rest, and why?",
        epilog="commands:\n"
        + "\n".join(f"  {name:<10} {text}" for name, text in COMMANDS.items())
        + "\n\nexamples:\n  fslab select churn.csv --target left"
        + "\n  fslab run -m selector=cfs,ig learner=nb,rf",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"fslab {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["-sc"]:  # Hydra's tab completion calls the bare command
        words.insert(0, "run")
    command = parser.parse_args(words[:1] or ["--help"]).command

    prepare_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # Keeps a user's file such as select.py from shadowing a standard module in subprocesses.
        with environment(PYTHONSAFEPATH="1"):
            return import_module(f"fslab.cli.{command}").main(words[1:]) or 0
    except KeyboardInterrupt:
        print("\nInterrupted. Finished runs are kept.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if os.environ.get("FSLAB_DEBUG"):
            raise
        print(f"Error: {explain(error)}", file=sys.stderr)
        return 1


def prepare_process() -> None:
    # Imports create a million long-lived objects, and garbage collection of them slows a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # An idle OpenBLAS thread holds its core for 2**28 cycles, which our own threads need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    start_logging()
    # The user's own modules can be named in configs. They come last, so as to shadow no library.
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)


def parser_for(command: str) -> argparse.ArgumentParser:
    text = COMMANDS[command]
    return argparse.ArgumentParser(f"fslab {command}", description=f"{text[0].upper()}{text[1:]}.")


def table_command(command: str, args: argparse.Namespace) -> str:
    """Another command on the table and target of these arguments, as it would be typed."""
    target = [] if args.target is None else ["--target", args.target]
    return shlex.join(["fslab", command, *map(redact, [args.file, *target])])


def require_budget(seconds: float) -> None:
    require(0 < seconds < inf, "--budget must be a positive number of seconds.")
