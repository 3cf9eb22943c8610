import pytest

from logo_classifier.batch.workers import map_pages
from logo_classifier.errors import UsageError
from logo_classifier.filing.cabinet import Cabinet
from logo_classifier.filing.sorting import Sorter
from tests.batch import works
from tests.batch.works import CRASH, plain, write_files
from tests.filing.mail import BANK, FREIGHT, deliver, scan, stack

distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("logo_classifier.batch.cluster")


@pytest.fixture
def scheduler():
    """New for each test: a decoder that one test breaks stays broken in its worker."""
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address="127.0.0.1:0",
        silence_logs=50,
    ) as local:
        yield local.scheduler_address


def test_the_work_survives_the_loss_of_a_worker(scheduler, tmp_path):
    files = [list(range(15)), *([level] for level in range(15, 30))]
    work = works.KillOnce(tmp_path / "killed", parent=True)
    assert list(map_pages(work, write_files(tmp_path, files), scheduler=scheduler)) == files
    assert work.flag.exists()


def test_bad_files_are_reported_under_their_own_names(scheduler, tmp_path):
    paths = [*write_files(tmp_path, [[CRASH], [], [3]]), tmp_path / "missing.tif"]
    outcomes = list(map_pages(works.BrokenDecoder(), paths, scheduler=scheduler))
    assert plain(outcomes) == ["damaged", "empty", [3], "unreadable"]
    assert outcomes[1].path == str(paths[1])


def test_tls_without_certificates_says_what_to_set(scheduler):
    with pytest.raises(UsageError, match="CA_FILE"):
        cluster.ClusterPool(scheduler.replace("tcp:", "tls:"))


def test_plain_tcp_is_for_loopback_only():
    for address in ("tcp://127.0.0.1:8786", "localhost:8786", "tcp://[::1]:8786"):
        assert not cluster.needs_tls(address)
    assert cluster.needs_tls("tls://scheduler.invalid:8786")
    for address in ("scheduler.invalid:1", "tcp://192.0.2.1:1", "ws://localhost.invalid:1", ""):
        with pytest.raises(UsageError, match="tls://"):
            cluster.needs_tls(address)


def test_sorting_on_a_cluster_files_as_this_machine_does(scheduler, sample_recognizer, tmp_path):
    paths = deliver(tmp_path, a_jpg=scan("freight"), b_pdf=stack("PDF", "bank", "stranger"))
    with cluster.ClusterPool(scheduler) as pool:
        sorter = Sorter(Cabinet(tmp_path / "out"), pool, move=True, split=True)
        records = list(sorter.sort(sample_recognizer, paths))
    assert [record.destination.parent.name for record in records] == [FREIGHT, BANK, "_review"]
