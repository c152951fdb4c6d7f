"""A page's table as LaTeX."""

import pandas as pd

from fslab.pages.content import HtmlTable
from fslab.pages.page import cell_text

#: Characters that pdfLaTeX lacks, or sets as others in its default font encoding.
_SYMBOLS = str.maketrans(
    {"−": "$-$", "–": "--", "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}"}
)


def latex(table: HtmlTable) -> str:
    """A ``tabular`` for the booktabs package, with the best cells in bold."""
    frame = table.frame.reset_index(drop=True)
    texts = frame.apply(
        lambda column: column.map(lambda v: cell_text(v, table.formats.get(column.name, ".3g")))
    )
    styler = texts.style.hide().format(escape="latex").format_index(escape="latex", axis=1)
    if table.styles is not None:
        styles = table.styles.reset_index(drop=True).reindex_like(texts).astype(str)
        styler.apply(lambda _: styles.map(lambda s: "bfseries:;" * ("best" in str(s))), axis=None)
    sides = "".join("r" if pd.api.types.is_numeric_dtype(each) else "l" for each in frame.dtypes)
    return styler.to_latex(column_format=sides, hrules=True).translate(_SYMBOLS)
