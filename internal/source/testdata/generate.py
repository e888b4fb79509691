"""Writes the files of other programs that formats_test.go reads.

Run it in this folder. It needs openpyxl, XlsxWriter, pyarrow, duckdb and soffice.
"""
import datetime as dt
import decimal
import os
import subprocess
import tempfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import CALENDAR_MAC_1904


def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Stock of 2024"])
    sheet.append([])
    sheet.append(["id", "valid_at", "value"])
    cells = {
        "bool": True, "clock": dt.time(9, 30), "code": "007", "date": dt.date(1999, 12, 31), "digits": "12",
        "duration": dt.timedelta(hours=36, minutes=5), "error": "#DIV/0!", "float": 1.1, "formula": "=6*7",
        "formula-empty": '=""', "formula-text": '="a"&"b"', "integer": -3, "missing": "#N/A",
        "moment": dt.datetime(2024, 3, 1, 9, 30, 15, 250000), "percent": 0.125,
        "rich": CellRichText("pl", TextBlock(InlineFont(b=True), "ain")), "text": " Zoë\n<&> ", "units": 5,
    }
    for name, value in cells.items():
        sheet.append([name, dt.date(2024, 3, 1), value])
        shown = {"percent": "0.0%", "units": '0 "days";[Red]-0', "date": "[$-413]d mmmm yyyy"}.get(name)
        if shown:
            sheet.cell(sheet.max_row, 3).number_format = shown
    sheet.append(["merged-1", dt.date(2024, 3, 1), "both"])
    sheet.append(["merged-2"])
    for column in "BC":
        sheet.merge_cells(f"{column}{sheet.max_row - 1}:{column}{sheet.max_row}")
    book.create_sheet("empty")
    hidden = book.create_sheet("lists")
    hidden.append(["id", "valid_at"])
    hidden.append(["hidden", 2024])
    hidden.sheet_state = "hidden"
    return book


def through_libreoffice(book, name):
    with tempfile.TemporaryDirectory() as folder:
        book.save(os.path.join(folder, name))
        profile = "-env:UserInstallation=file://" + folder
        subprocess.run(["soffice", profile, "--headless", "--convert-to", "xlsx", os.path.join(folder, name)], check=True)


book = workbook()
book.save("openpyxl.xlsx")
through_libreoffice(book, "libreoffice.xlsx")
book.epoch = CALENDAR_MAC_1904
through_libreoffice(book, "libreoffice-1904.xlsx")

with xlsxwriter.Workbook("xlsxwriter.xlsx") as book:
    sheet = book.add_worksheet()
    for line, row in enumerate([["id", "valid_at", "text", "sum"], ["a", "2024", "a\rb _x0041_", "=1+1"]]):
        sheet.write_row(line, 0, row)

subprocess.run(["duckdb", "-c", """COPY (
    SELECT 'a' AS id, DATE '2024-03-01' AS valid_at, true AS bool, -5::TINYINT AS tiny, 18446744073709551615::UBIGINT AS huge,
        4294967295::UINTEGER AS wide, 0.1::FLOAT AS single, 1e300 AS double, 'nan'::DOUBLE AS nan, '-inf'::DOUBLE AS least,
        12.50::DECIMAL(4, 2) AS price, -0.001::DECIMAL(18, 3) AS small, -12345678901234567890123456.789::DECIMAL(38, 3) AS long,
        '007' AS code, '' AS blank, '\\x00\\xFF'::BLOB AS bytes, 'b'::ENUM('a', 'b') AS choice, '{"b": 1.10, "a": []}'::JSON AS json,
        '123e4567-e89b-12d3-a456-426614174000'::UUID AS uuid, TIME '09:30:00.5' AS clock, TIMESTAMP '1969-12-31 23:59:59.25' AS wall,
        TIMESTAMPTZ '2024-03-01 09:30:00+01' AS instant, TIMESTAMP_NS '2024-03-01 09:30:00.123456789' AS nanos, 'infinity'::DATE AS never,
        INTERVAL '14 months 2 days 1.5 seconds' AS span, [[1, NULL], [], NULL] AS lists, {'z': [{'k': 1}, NULL], 'a': NULL::INT} AS struct,
        MAP {2: 'two', 1: NULL} AS map
    UNION ALL BY NAME SELECT 'b' AS id, DATE '2024-03-02' AS valid_at
) TO 'duckdb.parquet'"""], check=True)

subprocess.run(["duckdb", "-c", """COPY (
    SELECT i::INT AS id, 2024 AS valid_at, ((1 - i % 2 * 2) * (2000000000 - i))::INT AS wide FROM range(40) t(i)
) TO 'duckdb-v2.parquet' (PARQUET_VERSION V2)"""], check=True)

table = pa.table({
    "id": pa.array([1, 2, 3]),
    "valid_at": pa.array([dt.datetime(2024, 3, day, 9, 30) for day in (1, 2, 3)], pa.timestamp("ms", "UTC")),
    "city": pa.array(["Breda", None, "Breda"]).dictionary_encode(),
    "price": pa.array([decimal.Decimal("-1.50"), None, decimal.Decimal("0.05")], pa.decimal128(9, 2)),
    "tags": pa.array([["x", "y"], [], None], pa.large_list(pa.large_string())),
    "place": pa.array([{"lat": 51.5, "at": dt.date(2020, 1, 1)}, None, {"lat": float("nan")}]),
    "none": pa.nulls(3),
})
for codec in "none", "snappy", "gzip", "brotli", "lz4", "zstd":
    pq.write_table(table, f"pyarrow-{codec}.parquet", compression=codec, row_group_size=2, store_schema=False)
pq.write_table(table, "pyarrow-v2.parquet", data_page_version="2.0", use_dictionary=False, write_page_checksum=True, store_schema=False)
pq.write_table(table, "pyarrow-spark.parquet", version="1.0", use_deprecated_int96_timestamps=True, use_compliant_nested_type=False, store_schema=False)
