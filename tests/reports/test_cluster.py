"""A real `dask scheduler` and `dask worker`s, on the loopback interface only."""

import json
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from inktrace.batch import pools

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Cluster:
    """Its processes run in an empty folder, so no relative path of the project means anything to them."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *words):
        process = psutil.Popen(["dask", *words, *LOOPBACK], cwd=self.folder, stderr=subprocess.DEVNULL)
        self.processes.append(process)
        return process

    def scheduler(self):
        def address():
            with suppress(OSError, ValueError):
                return json.loads((self.folder / "scheduler.json").read_text())["address"]

        process = self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.address = until(address)
        return process

    def worker(self, name):
        return self.start(
            "worker", self.address, "--name", name, "--nthreads", "1", "--no-nanny", "--local-directory", "."
        )


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for member in (*process.children(recursive=True), process):
            member.kill()
    process.wait()


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    for process in cluster.processes:
        kill(process)


def scan_until_a_worker_is_busy(cluster, frozen, *words):
    """The worker is suspended first, so that it is sure to hold unfinished work."""
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.wait_for_workers(len(cluster.processes) - 1, timeout=120)
        [address] = [key for key, worker in client.scheduler_info()["workers"].items() if worker["name"] == "frozen"]
        for member in (*frozen.children(recursive=True), frozen):
            member.suspend()
        command = ["inktrace", "scan", "--format", "jsonl", "--scheduler", cluster.address, *words]
        scan = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        until(lambda: client.processing()[address] or scan.poll() is not None)
    return scan


def test_a_killed_worker_loses_and_doubles_nothing(repo, run, cluster, flagged, terse, split_paper, scored):
    repo.write({f"f{number:03}.py": terse(number) for number in range(450)} | flagged | split_paper)
    cluster.scheduler()
    cluster.worker("healthy")
    frozen = cluster.worker("frozen")
    alone = run("scan", "--format", "jsonl", "--no-cache", "--jobs", "1").out
    scan = scan_until_a_worker_is_busy(cluster, frozen)
    assert scan.poll() is None
    kill(frozen)
    assert scan.communicate(timeout=120) == (alone, "")
    assert '"parts/body.tex"' in alone

    scored.clear()
    assert (run("scan", "--format", "jsonl").out, scored) == (alone, [])
    assert run("paper", ".", "--json", "--scheduler", cluster.address) == run("paper", ".", "--json", "--no-cache")


def test_a_lost_scheduler_is_an_error(repo, cluster, terse):
    repo.write({"a.py": terse()})
    scheduler = cluster.scheduler()
    scan = scan_until_a_worker_is_busy(cluster, cluster.worker("frozen"))
    kill(scheduler)
    out, errors = scan.communicate(timeout=120)
    assert (scan.returncode, out) == (2, "")
    assert errors == "inktrace: lost the Dask scheduler; run the same command again to go on from here\n"


def test_no_scheduler_and_no_dask_are_explained(repo, run, terse, monkeypatch):
    repo.write({"a.py": terse()})
    monkeypatch.setattr(pools, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = run("scan", "--scheduler", address, "--format", "json")
        assert (done.status, done.out) == (2, "")
        assert done.err.startswith(f"inktrace: cannot reach a Dask scheduler at {address}")
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "`cluster` extra" in run("scan", "--scheduler", address).err
