"""The report's section on meta-learning."""

import pandas as pd

from fslab.errors import InputError
from fslab.meta.harvest import harvest
from fslab.meta.paper import MetaLearner, meta_learners
from fslab.pages.content import Block, HtmlTable, Paragraph, Preformatted, Section

_TITLE = "Shilbayeh and Vadera's meta-learner"
#: With fewer tables, leaving one out says nothing of how a meta-learner would do.
_ENOUGH_TABLES = 20


def meta_section(runs: pd.DataFrame) -> Section:
    """The paper's trees, and how well they predict, from the knowledge study."""
    if (n_tables := runs["tag.table"].nunique()) < _ENOUGH_TABLES:
        said = (
            f"These runs are of {n_tables} tables, which shows that the stages work but is too few "
            "to judge a meta-learner. The full profile has enough, and its result is shown here "
            "once it has run."
        )
        return Section(_TITLE, [Paragraph(said)])
    try:
        learners = meta_learners(harvest(runs["run"]))
    except InputError as error:
        return Section(_TITLE, [Paragraph(str(error), "note")])
    return Section(_TITLE, _blocks(learners) if learners else [])


def _blocks(learners: dict[str, MetaLearner]) -> list[Block]:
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
    return [table, *trees]
