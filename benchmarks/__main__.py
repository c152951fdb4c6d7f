"""Run the benchmarks and rewrite their rows in docs/benchmarks.md."""

import argparse
import re
import sys
from itertools import chain
from pathlib import Path

from benchmarks import borrowed, commands, peers, regression_filters, wrappers
from benchmarks.timing import publish, seconds
from benchmarks.weka import Weka


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regular expression for job names")
    parser.add_argument("--weka", default="/usr/share/java/weka.jar", help="3.6.14's class path")
    parser.add_argument("--weka-threaded", metavar="CLASSPATH", help="3.9's, to time on 2 threads")
    parser.add_argument(
        "--tables",
        type=Path,
        default=Path("../shared/datasets/published"),
        help="a folder with madelon, colon and leukemia as ARFF; without it they are generated",
    )
    parser.add_argument(
        "--wrappers", action="store_true", help="only the wrapper's fast paths, which need no Weka"
    )
    args = parser.parse_args()
    wanted = re.compile(args.only).search
    fast_paths = (race(name) for name, race in wrappers.jobs() if wanted(name))
    if args.wrappers:
        return int(not all(list(fast_paths)))
    if not Path(args.weka.split(":")[0]).exists():
        parser.error("Weka is needed: `apt-get install weka default-jdk`, or give --weka.")
    weka, threaded = Weka(args.weka), args.weka_threaded and Weka(args.weka_threaded)

    jobs = chain(peers.jobs(args.tables), regression_filters.jobs())
    comparable = [peers.race(job, weka, threaded) for job in jobs if wanted(job.name)]
    comparable += fast_paths
    comparable += [race(name) for name, race in borrowed.jobs() if wanted(name)]
    for selectors, rounds in (("ig,anova", 5), ("ig,wrapper", 2)):
        if wanted(commands.sweep_name(selectors)):
            comparable.append(commands.race_sweep(selectors, rounds))
    for name, limit, measure in commands.limits():
        if wanted(name):
            taken = measure()
            target = f"{limit} s" + " **missed**" * (taken > limit) if limit else ""
            publish("limits", [name, seconds(taken), target])
    return int(not all(comparable))


sys.exit(main())
