"""A result as a table of HTML."""

import html

from colwire import _core

SHOWN_ROWS = 10
SHOWN_CHARACTERS = 100


def table_of(result: _core.Rows) -> str:
    blocks = result.peek(SHOWN_ROWS + 1)
    rows = [row for block in blocks or [] for row in block.texts(SHOWN_ROWS + 1)]
    if blocks is None:
        note = "The rows have been read, or closed."
    elif len(rows) > SHOWN_ROWS:
        note = f"The first {SHOWN_ROWS} rows."
    else:
        note = "1 row." if len(rows) == 1 else f"{len(rows)} rows."
    head = "".join(f"<th>{_cell(name)}<br><small>{_cell(type)}</small></th>" for name, type in result.columns())
    body = "".join(f"<tr>{''.join(f'<td>{_cell(text)}</td>' for text in row)}</tr>" for row in rows[:SHOWN_ROWS])
    # The classes keep Jupyter from taking text between dollar signs for a formula.
    table = '<table class="dataframe tex2jax_ignore mathjax_ignore">'
    return f"{table}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{note}</p>"


def _cell(text: str | None) -> str:
    if text is None:
        return "<i>NULL</i>"
    return html.escape(text if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 1] + "…")
