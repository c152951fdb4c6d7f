"""``fslab register``."""

from collections.abc import Sequence

from fslab.cli import parser_for


def main(argv: Sequence[str]) -> None:
    parser = parser_for("register")
    parser.add_argument("run_id")
    parser.add_argument("name")
    args = parser.parse_args(argv)

    from fslab.experiment.store.recovery import open_store

    print(f"Registered as {open_store().register(args.run_id, args.name)}")
