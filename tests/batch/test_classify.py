from types import SimpleNamespace

from logo_classifier.batch.classify import classify_files
from logo_classifier.results import Result, Status
from tests.batch.works import write_files


def reject(page):
    return Result(file=page.file, page=page.number, status=Status.REJECTED)


def test_a_page_is_a_row_and_so_is_an_unreadable_file(tmp_path):
    paths = write_files(tmp_path, [[1, 2], [], [3]])
    results = classify_files(SimpleNamespace(classify_page=reject), paths)
    assert [(r.file, r.page, r.status, r.reason) for r in results] == [
        (str(paths[0]), 1, "rejected", None),
        (str(paths[0]), 2, "rejected", None),
        (str(paths[1]), None, "error", "empty"),
        (str(paths[2]), 1, "rejected", None),
    ]


def test_a_lone_path_is_one_file_and_a_folder_is_called_one(tmp_path):
    (result,) = classify_files(SimpleNamespace(classify_page=reject), str(tmp_path))
    assert (result.file, result.message) == (str(tmp_path), "This is a folder, not a file.")
