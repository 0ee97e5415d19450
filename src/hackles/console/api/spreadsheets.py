"""A view of tone as a CSV file."""

import io
from datetime import datetime, timedelta, timezone

from litestar import Response

from hackles.console.queries.tone import Span
from hackles.schemas.tables import Block, Rows
from hackles.streams.files.writers import write_excel_csv


def csv_reply(view: str, span: Span, rows: Rows, *names: str) -> Response[bytes]:
    zone = timezone(timedelta(seconds=span.utc_offset))
    columns = [[row[name] for row in rows] for name in names]
    for name, column in zip(names, columns, strict=True):
        if name in ("time", "end"):
            column[:] = [datetime.fromtimestamp(time, zone).isoformat() for time in column]
    types = ["String" if column and isinstance(column[0], str) else "Float64" for column in columns]
    write_excel_csv([Block(list(names), types, columns)], out := io.BytesIO())
    saved = {"Content-Disposition": f'attachment; filename="hackles-tone-{view}.csv"'}
    return Response(out.getvalue(), media_type="text/csv", headers=saved)
