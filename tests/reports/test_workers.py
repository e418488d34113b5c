import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from inktrace.batch import jobs
from inktrace.batch.jobs import Job, Plan, run_jobs
from inktrace.engine import Engine
from inktrace.errors import InktraceError


def test_workers_give_the_report_of_one_process(repo, run, flagged, terse, split_paper, scored):
    repo.write({f"f{number:03}.py": terse(number) for number in range(230)} | flagged | split_paper | {"x.py": b"\0"})
    spread = run("scan", "--format", "json", "--jobs", "2", "--no-cache")
    assert not scored
    assert spread == run("scan", "--format", "json", "--jobs", "1", "--no-cache")


def test_a_script_needs_no_main_guard(repo, terse, tmp_path):
    repo.write({f"f{number}.py": terse(number) for number in range(20)})
    script = tmp_path / "script.py"
    script.write_text(
        "import loky\nfrom inktrace import Engine\nfrom inktrace.batch import jobs\n"
        "jobs._ALONE_SECONDS = jobs._SECONDS_A_WORKER = 1e-9\nloky.cpu_count = lambda: 2\n"
        "pool = jobs.LocalPool\njobs.LocalPool = lambda *given: print('workers') or pool(*given)\n"
        "print(len(Engine().scan('.').files))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, encoding="utf-8")
    assert (done.stdout, done.stderr) == ("workers\n20\n", "")


def test_little_work_starts_no_process(repo, run, terse, monkeypatch):
    monkeypatch.setattr(jobs, "LocalPool", None)
    repo.write({"a.py": terse(1), "b.py": terse(2)})
    assert run("scan").status == 0


def test_an_item_that_kills_its_worker_is_the_only_loss(repo):
    def work(engine, item):
        return os._exit(1) if item == 4 else bytes([item])

    waiting = [Job(number, 100_000, lambda result: result and result[0]) for number in range(12)]
    assert list(run_jobs(Engine(), work, waiting, 12, Plan(workers=2))) == [0, 1, 2, 3, None, *range(5, 12)]


def test_a_workers_error_reaches_the_user(repo):
    def work(engine, item):
        raise InktraceError("no such model")

    with pytest.raises(InktraceError, match="no such model"):
        list(run_jobs(Engine(), work, [Job(0, 1, bytes)], 1, Plan(workers=2)))


def test_only_a_few_jobs_are_held_at_a_time(repo):
    made = []

    def endless():
        while True:
            made.append(None)
            yield Job(0, 1 << 20, bytes)

    results = run_jobs(Engine(), lambda engine, item: b"", endless(), 10**9, Plan(workers=2))
    for done, _ in zip(range(200), results, strict=False):
        assert len(made) - done < 20
    results.close()


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("killed", [False, True])
def test_ctrl_c_or_a_kill_leaves_no_process(repo, terse, killed):
    repo.write({f"f{number}.py": terse(number) * 3 for number in range(500)})
    command = [Path(sys.executable).with_name("inktrace"), "scan", "--format", "jsonl", "--jobs", "2"]
    scan = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    )
    scan.stdout.readline()  # the unread output then holds the scan up
    workers = psutil.Process(scan.pid).children(recursive=True)
    scan.kill() if killed else os.killpg(scan.pid, signal.SIGINT)
    errors = scan.communicate(timeout=60)[1]  # returns once no process holds the pipes
    assert killed or (scan.returncode, errors) == (130, b"")
    assert workers
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, timeout=1)[1])
