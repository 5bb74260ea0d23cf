import csv
import io

from rounds.reading.cells import guard
from rounds.reports.report import Kind, Report, Row


def as_csv(report: Report, rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(column.key for column in report.columns)
    for row in rows:
        writer.writerow(
            guard(row[column.key]) if column.kind is Kind.TEXT else column.value(row)
            for column in report.columns
        )
    # Without the byte order mark, Excel reads Chinese names in the local code page.
    return text.getvalue().encode("utf-8-sig")
