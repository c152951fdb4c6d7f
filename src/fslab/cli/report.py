"""``fslab report``."""

from collections.abc import Sequence
from pathlib import Path

from fslab.cli import parser_for
from fslab.errors import printable, require_count


def main(argv: Sequence[str]) -> None:
    parser = parser_for("report")
    parser.add_argument("experiments", nargs="*", metavar="EXPERIMENT", help="default: all")
    parser.add_argument(
        "--output", type=Path, default=Path("reports"), metavar="DIR", help="default: reports"
    )
    parser.add_argument(
        "--detail", type=int, default=12, metavar="N", help="datasets to show in full; default: 12"
    )
    parser.add_argument("--control", metavar="METHOD", help="test it against each other method")
    parser.add_argument(
        "--figures", choices=("svg", "pdf", "png"), default="svg", help="their files; default: svg"
    )
    parser.add_argument("--force", action="store_true", help="replace files that are in the way")
    args = parser.parse_intermixed_args(argv)
    require_count("--detail", args.detail, 0)

    from fslab.experiment.store.recovery import open_store
    from fslab.pages.folder import Folder
    from fslab.report.build import MARKS, PAGE, read_chapters, report_files

    folder = Folder(args.output.expanduser(), MARKS, force=args.force)
    folder.check()
    chapters = read_chapters(open_store(), args.experiments, args.detail, args.control)
    folder.write(report_files(chapters, args.figures))
    for each in chapters:
        print(printable(f"{each.section.title}: {each.answer['answer']}"), end="\n\n")
    print(f"Wrote {folder.root / PAGE}, with its tables and figures as files beside it.")
