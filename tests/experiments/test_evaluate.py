import base64
import csv
import io
import json
import re

from PIL import Image
from typer.testing import CliRunner

from logo_classifier.cli import app
from logo_classifier.errors import UsageError
from logo_classifier.model import editing
from logo_classifier.model.store import ModelFile


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments), "--format", "jsonl"])


def counts(result):
    rows = map(json.loads, result.stdout.splitlines())
    return {row["sender"]: (row["accepted"], row["rejected"], row["wrong"]) for row in rows}


def test_it_prints_each_senders_counts_at_the_given_thresholds(mail, sample_model):
    result = evaluate(mail, "--model", sample_model)
    assert result.exit_code == 0
    assert counts(result) == {
        "Amberloom Gardens": (1, 1, 0),
        "Aspenfield Water": (1, 0, 1),
        "_unknown": (0, 2, 1),
    }
    strict = counts(evaluate(mail, "--model", sample_model, "--upper", 1))
    assert list(strict.values()) == [(0, 2, 0), (0, 2, 0), (0, 3, 0)]


def test_a_damaged_file_is_named_and_stops_no_other(mail, sample_model):
    (mail / "Amberloom Gardens" / "cut.jpg").write_bytes(b"\xff\xd8\xff\xe0 cut off")
    result = evaluate(mail, "--model", sample_model)
    assert result.exit_code == 1
    assert "cut.jpg" in result.stderr
    assert counts(result)["Amberloom Gardens"] == (1, 1, 0)


def test_the_report_is_one_page_in_which_names_stay_text(model, labeled, tmp_path):
    name = "=<script>$\\x$ & Söhne"
    file = ModelFile(tmp_path / "three.h5")
    file.update(lambda _: editing.rename(model, "Amberloom Gardens", name))
    folder = labeled({"Aspenfield Water": ["inbox/scan-04.jpg", "inbox/scan-14.jpg"]})
    report = tmp_path / "new" / "report"
    result = evaluate(folder, "--model", file.path, "--report", report, "--plot-pages", 1)
    assert result.exit_code == 0

    page = (report / "report.html").read_text("utf-8")
    assert "=&lt;script&gt;$\\x$ &amp; Söhne" in page
    assert "<script" not in page
    sources = re.findall(r'src="([^"]*)"', page)
    pictures = {base64.b64decode(s.removeprefix("data:image/png;base64,")) for s in sources}
    assert [Image.open(io.BytesIO(picture)).format for picture in pictures] == ["PNG"] * 6

    def rows(table):
        return list(csv.DictReader((report / table).read_text("utf-8-sig").splitlines()))

    assert rows("confusions.csv")[0]["taken_for"] == "'" + name
    assert len({row["curve"] for row in rows("engines.csv")}) == 3


def test_a_report_that_cannot_be_written_is_a_plain_error(mail, sample_model):
    result = evaluate(mail, "--model", sample_model, "--report", sample_model)
    assert isinstance(result.exception, UsageError)
    assert "Cannot write the report" in str(result.exception)
