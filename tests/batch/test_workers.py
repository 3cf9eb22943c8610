import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from logo_classifier.batch.processes import ProcessPool
from logo_classifier.batch.workers import map_pages
from logo_classifier.errors import CancelledError, UsageError
from tests.batch import works
from tests.batch.works import CRASH, HANG, RAISE, plain, write_files
from tests.sources.encoding import numbered, shade

MANY = [[level] for level in range(40)]


@pytest.fixture(autouse=True)
def no_worker_is_left():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("extra", [[], MANY], ids=["few", "many"])
def test_files_come_in_order_and_a_bad_one_costs_only_itself(jobs, extra, tmp_path):
    files = [list(range(13)), [], [7], [1, RAISE], [5, 6], *extra]
    reports = []
    outcomes = map_pages(
        works.fussy, write_files(tmp_path, files), jobs, progress=lambda *n: reports.append(n)
    )
    assert plain(outcomes) == [files[0], "empty", [7], "unreadable", [5, 6], *extra]
    assert reports[-1] == (19 + len(extra),) * 2
    assert [done for done, _ in reports] == sorted(done for done, _ in reports)


def test_one_long_pdf_is_shared_by_single_threaded_workers(tmp_path):
    (tmp_path / "long.pdf").write_bytes(numbered("PDF", range(100)))
    (values,) = map_pages(works.process_and_threads, [tmp_path / "long.pdf"], 2, pixels=100)
    assert len(values) == 100
    assert [threads for _, threads in set(values[1:])] == [1, 1]


def test_a_few_pages_do_not_wait_for_a_worker_to_load_the_work(tmp_path):
    outcomes = map_pages(lambda page: (os.getpid(), shade(page)), write_files(tmp_path, [[9]]))
    assert list(outcomes) == [[(os.getpid(), 9)]]


def test_a_crash_or_a_hang_costs_one_file(tmp_path):
    files = [[1, 2, CRASH, 4], [HANG], *MANY]
    with ProcessPool(2, patience=1.5) as pool:
        crashed, hung, *rest = map_pages(
            works.BrokenDecoder(), write_files(tmp_path, files), pool=pool
        )
    assert "crashes its decoder" in crashed.message
    assert "stopped after 1.5 seconds" in hung.message
    assert rest == MANY


def test_a_killed_worker_costs_nothing(tmp_path):
    files = [list(range(40))]
    work = works.KillOnce(tmp_path / "killed")
    assert list(map_pages(work, write_files(tmp_path, files), 2)) == files
    assert work.flag.exists()


def test_a_pool_serves_again_after_a_cancel_with_other_work_and_from_a_thread(tmp_path):
    paths = write_files(tmp_path, [[HANG], *MANY])

    def cancel(done, total):
        if done > 5:
            raise CancelledError

    with ProcessPool(2) as pool, ThreadPoolExecutor(1) as thread:
        with pytest.raises(CancelledError):
            list(map_pages(works.BrokenDecoder(), paths, progress=cancel, pool=pool))
        assert thread.submit(list, map_pages(shade, paths[1:], pool=pool)).result() == MANY
        assert list(map_pages(works.file_and_number, paths[1:], pool=pool)) == [
            [(str(path), 1)] for path in paths[1:]
        ]


def test_work_does_not_run_far_ahead_of_its_consumer(tmp_path):
    paths = write_files(tmp_path, MANY)
    outcomes = map_pages(shade, paths, 1)
    next(outcomes)
    paths[-1].write_bytes(numbered("TIFF", [99]))
    assert list(outcomes)[-1] == [99]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_workers_end_with_their_parent(stop, tmp_path):
    program = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from logo_classifier.batch.workers import map_pages\n"
        "from tests.batch.works import process_and_threads as work\n"
        "try:\n for _ in map_pages(work, sys.argv[1:] * 9999, 2): print(flush=True)\n"
        "except KeyboardInterrupt: pass"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, *write_files(tmp_path, [[1]])],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as parent:
        assert parent.stdout.readline()
        parent.send_signal(stop)
        # The workers share this pipe, so it closes only once they have ended too.
        assert parent.communicate(timeout=60)[1] == b""


def test_jobs_must_be_positive():
    with pytest.raises(UsageError, match="at least 1"):
        list(map_pages(shade, [], 0))
