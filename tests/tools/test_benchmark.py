import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from logo_classifier import Recognizer, locations
from tools import sample_model
from tools.benchmark import accuracy, pages
from tools.benchmark.pages import Case
from tools.benchmark.peers import Guess, Method
from tools.benchmark.scoring import Score, with_hindsight
from tools.benchmark.trial import run_trial
from tools.generate.chance import stream
from tools.generate.rows import ROWS
from tools.generate.sets import LabeledSet


def case(sender, kind="logo", logo="", name="page"):
    return Case(Path(name), sender, kind, logo)


def run(module, *arguments):
    command = [sys.executable, "-m", f"tools.benchmark.{module}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])


def test_the_benchmark_has_every_row_of_the_generator():
    assert {*accuracy.GENERATED, *accuracy.STRANGERS, "plain"} == set(ROWS)


def test_any_sender_but_the_true_one_is_a_wrong_accept():
    score = Score()
    score.add(case("a"), "a")
    score.add(case("a"), None)
    score.add(case("a", "either"), None)
    score.add(case("a", "either"), "b")
    score.add(case("", "stranger", "twin"), "a")
    score.add(case("", "plain"), None)
    assert (score.counts(), score.to_reject, len(score.missed)) == ((1, 2), 2, 1)
    assert score.wrong == ["page (either a): ", "page (stranger twin): "]


def test_a_target_is_met_at_its_share_and_never_with_a_wrong_accept():
    score = Score()
    for answer in [*["a"] * 199, None]:
        score.add(case("a"), answer)
    assert accuracy.meets(score, {None: 99.5})
    assert not accuracy.meets(score, {"logo": 100})
    score.add(case("", "stranger"), "a")
    assert not accuracy.meets(score, {None: 50})


def test_a_peers_threshold_lies_just_above_its_strongest_error():
    guesses = [(case("a"), Guess("a", inliers)) for inliers in (8, 9, 10)]
    score = with_hindsight([*guesses, (case("", "stranger"), Guess("a", 9))])
    assert (score.counts(), score.wrong) == ((1, 3), [])


def test_a_draw_teaches_as_many_clear_pages_and_tests_all_the_others():
    examples = [case(sender, "example", name=f"example {n}") for n, sender in enumerate("aab")]
    kinds = ("logo", "text", "either", "harsh")
    tests = [case(sender, kind) for sender in "ab" for kind in kinds] + [case("", "stranger")]
    draws = [pages.redrawn(examples, tests, stream(seed, "test")) for seed in range(8)]
    for drawn, rest in draws:
        assert [page.sender for page in drawn] == list("aab")
        assert not {page.kind for page in drawn} & {"either", "harsh"}
        assert sorted(map(str, drawn + rest)) == sorted(map(str, examples + tests))
    assert len({frozenset(drawn) for drawn, _ in draws}) > 3


def test_the_peers_recognize_plain_scans(tmp_path):
    labeled = LabeledSet("one-example", senders=2, pages=2, strangers=0)
    examples = pages.write_examples(labeled, tmp_path)
    tests = pages.passing_tests(labeled, range(2), tmp_path)
    scores = run_trial(examples, tests, tmp_path, methods=Method)
    assert [scores.peers[method].counts() for method in Method] == [(2, 2), (2, 2)]


def test_mislabeled_pages_are_listed_and_drawn(tmp_path):
    folder, out = tmp_path / "receipts", tmp_path / "out"
    LabeledSet("one-example", senders=1, pages=2, strangers=1).write(folder)
    (sender,) = (path.name for path in (folder / "train").iterdir())
    rows = [f"00000.jpg,{sender},logo,", "00001.jpg,,stranger,twin", f"00002.jpg,{sender},logo,"]
    (folder / "truth.csv").write_text("\n".join(["file,sender,kind,logo", *rows]))
    done = run("accuracy", tmp_path, "--rows", "receipts", "--no-peers", "--out", out)
    assert done.returncode == 1
    assert "| `receipts` | 3 | 1 | 1 | 50.0% (1/2) | 99% | **no** |" in done.stdout
    assert f"receipts/test/00001.jpg (stranger twin): From {sender}." in done.stdout
    assert (out / "accuracy.md").read_text() == done.stdout
    for fault, file in ("wrong", "00001.jpg"), ("rejected", "00002.jpg"):
        assert (out / "receipts" / fault / f"receipts-test-{file}").exists()
        with Image.open(out / "receipts" / f"{fault}-1.png") as sheet:
            assert sheet.convert("L").getextrema()[1] > 200


def test_the_speed_benchmark_times_the_product_beside_orb():
    done = run("speed", "--rows", "frame", "--few", 1, "--pages", 1, "--rounds", 1, "--no-sift")
    taught, strangers = (line.split(" | ") for line in done.stdout.splitlines()[2:4])
    assert "1 of 1 accepted" in taught[0]
    assert "0 of 1 accepted" in strangers[0]
    assert all(float(taught[column].split()[0]) > 0 for column in (1, 4))


def test_the_sample_model_is_rebuilt_alone_or_not_at_all(tmp_path):
    sender, out = min((locations.SAMPLES / "examples").iterdir()), tmp_path / "models/samples.h5"
    own = shutil.copytree(sender, tmp_path / "examples" / sender.name)
    sample_model.rebuild(out, own.parent)
    assert Recognizer.load(out).senders == [sender.name]
    before = out.read_bytes()
    (own / "broken.jpg").write_bytes(b"not a picture")
    with pytest.raises(SystemExit, match=r"broken\.jpg"):
        sample_model.rebuild(out, own.parent)
    assert out.read_bytes() == before
    assert list(out.parent.iterdir()) == [out]
