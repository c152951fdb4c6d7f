"""The report's section on meta-learning."""

import pandas as pd

from fslab.errors import InputError
from fslab.meta.assessment import Assessment
from fslab.meta.harvest import harvest
from fslab.meta.regret import MIN_ROWS, TARGETS
from fslab.pages.content import Block, HtmlTable, Paragraph, Preformatted, Section

_TITLE = "Which plan for a new table?"
#: With fewer tables, leaving one out says nothing of how a recommender would do.
_ENOUGH_TABLES = 20
_FORMATS = {
    f"{name}{end}": spec
    for name, spec in (("regret", ".2f"), ("saved", ".0%"))
    for end in ("", "_low", "_high")
}


def meta_section(runs: pd.DataFrame) -> Section:
    """The recommender's regret, and Shilbayeh and Vadera's trees, from the knowledge study."""
    if (n_tables := runs["tag.table"].nunique()) < _ENOUGH_TABLES:
        said = (
            f"These runs are of {n_tables} tables, which shows that the stages work but is too few "
            "to judge a recommender. The full profile has enough, and its result is shown here "
            "once it has run."
        )
        return Section(_TITLE, [Paragraph(said)])
    try:
        assessment = Assessment.of(harvest(runs["run"]))
    except InputError as error:
        return Section(_TITLE, [Paragraph(str(error), "note")])
    return Section(_TITLE, [*_regret(assessment), *_meta_learners(assessment)])


def _regret(assessment: Assessment) -> list[Block]:
    overall = assessment.overall
    if overall.empty:
        text = f"Regret needs two seeds, and two families of tables with {MIN_ROWS} rows or more."
        return [Paragraph(text, "note")]
    answers = [
        f"{name.capitalize()}: {abs(saved):.0%} {'less' if saved >= 0 else 'more'} regret than the "
        f"single best plan, which {'meets' if saved >= target else 'misses'} the target of "
        f"{target:.0%} less."
        for name, target in TARGETS.items()
        if pd.notna(saved := overall.at[name, "saved"])
    ]
    method = (
        "Regret is the points of accuracy lost against a table's best plan, which is picked on one "
        "seed and scored on the other. Each family of tables is left out in turn. Saved is the "
        "share of the single best plan's regret; low and high bound 95% bootstrap intervals."
    )
    shown = overall.drop(columns=["aim", "learner"]).reset_index()
    whole = HtmlTable(assessment.regret, formats=_FORMATS, file="regret")
    return [
        Paragraph(" ".join([f"On {overall['tables'].max()} tables.", *answers]), "answer"),
        HtmlTable(shown, method, _FORMATS),
        Section("For each learner, and for cost", [whole], collapsed=True),
    ]


def _meta_learners(assessment: Assessment) -> list[Block]:
    learners = assessment.meta_learners
    if not learners:
        return []
    shares = ["row-wise", "families held out", "commonest band"]
    frame = pd.DataFrame(
        [(name, *each[1:]) for name, each in learners.items()],
        columns=["bands of", "examples", *shares],
    )
    caption = (
        "How often C4.5 predicts the exact band. The paper's row-wise cross-validation trains on "
        "other rows of the same table, which the meta-features identify."
    )
    trees = [
        Section(f"The tree for {name}", [Preformatted(each.tree.to_text())], collapsed=True)
        for name, each in learners.items()
    ]
    table = HtmlTable(frame, caption, dict.fromkeys(shares, ".1%"), file="meta-learner")
    return [Section("Shilbayeh and Vadera's meta-learner", [table, *trees])]
