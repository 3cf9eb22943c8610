import csv
import io
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from logo_classifier.spreadsheet import cell, write_csv


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(' \t\r\n=+-@",a1', min_size=1))
def test_text_survives_and_never_starts_a_formula(text):
    write_csv([{"name": text}], file := io.StringIO(newline=""))
    _, (written,) = csv.reader(io.StringIO(file.getvalue(), newline=""))
    assert written.removeprefix("'") == text
    assert not re.match(r"\s*[=+\-@]", written)


def test_lists():
    assert cell([1, 2, 3, 4]) == "1,2,3,4"
    candidates = [{"sender": "A", "score": 0.9}, {"sender": "=1+1", "score": 0.1}]
    assert cell(candidates) == "A 0.9; '=1+1 0.1"
