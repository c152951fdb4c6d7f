"""``fslab list``."""

import textwrap
from collections.abc import Sequence

from fslab.cli import parser_for
from fslab.experiment.config import sources
from fslab.paths import builtin_names

_GROUPS = {
    "datasets": "dataset",
    "selectors": "selector",
    "searches": "search",
    "learners": "learner",
    "tuning": "tuning",
    "studies": "study",
}


def main(argv: Sequence[str]) -> None:
    parser = parser_for("list")
    parser.add_argument("what", nargs="?", choices=_GROUPS, help="default: all")
    what = parser.parse_args(argv).what
    for title in [what] if what else _GROUPS:
        group = _GROUPS[title]
        print(f"{title} ({'fslab study NAME' if group == 'study' else f'{group}=NAME'})")
        for name, path in sources.files(group).items():
            print(f"  {name:<16} {sources.description(path)}".rstrip())
        if group == "dataset":
            names = "built in: " + ", ".join(builtin_names())
            print(
                textwrap.fill(
                    names, 98, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
                )
            )
        print()
