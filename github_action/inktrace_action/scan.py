"""The second step: scores the change in a process of its own, which gets no token and none of the job's secrets."""

import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from inktrace.changes import scan_change
from inktrace.errors import InktraceError
from inktrace.git.changes import range_change
from inktrace.git.descriptions import Description
from inktrace.git.disclosure import read_disclosure
from inktrace_action.base import read_base, use_base_attributes
from inktrace_action.job import Job, load, objects, save
from inktrace_action.results import failed, judged, skipped

TIME_LIMIT = 900
"""Seconds, after which the scan counts as failed."""

_PASSED_ON = {
    *("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "LD_LIBRARY_PATH", "XDG_CACHE_HOME", "OMP_NUM_THREADS"),
    *("SYSTEMROOT", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "INKTRACE_CACHE_DIR", "INKTRACE_CONFIG_DIR"),
    *("INKTRACE_DEVICE", "CUDA_VISIBLE_DEVICES"),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_XET", "HF_ENDPOINT", "SSL_CERT_FILE"),
}


def scan(folder: Path, env: Mapping[str, str]) -> None:
    """Leaves a result whatever happens, even if a parser crashes."""
    job = load(folder, Job)
    if job.skipped or job.error:
        save(folder, skipped(job) if job.skipped else failed(job, job.error))
        return
    save(folder, failed(job, "the scan stopped before it began"))
    kept = {name: value for name, value in env.items() if name.upper() in _PASSED_ON}
    # Its output is dropped: a parser's warning may quote the contributor's text, which must not reach the runner.
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", __name__, os.fspath(folder)]
    try:
        subprocess.run(command, cwd=folder, env=kept, stdin=quiet, stdout=quiet, stderr=quiet, timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired:
        return


def _work(folder: Path) -> None:
    job, repository = load(folder, Job), objects(folder)
    settings = disclosure = None
    try:
        project = read_base(repository, job.base)
        settings = project.settings(folder).with_flags(policy=job.policy, trust=job.trust)
        use_base_attributes(repository, job.base)
        change = range_change(repository, job.base, job.head)
        description = None
        if pull := job.pull:
            description = Description(pull.body or "", project.templates, pull.user.login if pull.user else "")
        disclosure = read_disclosure(settings, change.commits, description)
        save(folder, failed(job, f"the scan crashed or took over {TIME_LIMIT // 60} minutes", settings, disclosure))
        from inktrace.engine import Engine

        report = scan_change(Engine(settings), change, description)
        save(folder, judged(replace(job, base=change.base or job.base), settings, change, report))
    except Exception as error:
        cause = str(error) if isinstance(error, InktraceError) else f"{type(error).__name__}: {error}"
        save(folder, failed(job, cause, settings, disclosure))


if __name__ == "__main__":
    _work(Path(sys.argv[1]))
