"""`inktrace history`."""

import argparse
from contextlib import closing
from pathlib import Path

from inktrace.cli.model_options import add_model_arguments, with_model_flags
from inktrace.cli.options import day, positive, rate
from inktrace.cli.running import add_running_arguments, format_of_report, plan_of, report_stream, tracked
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.git.repository import open_repository
from inktrace.history import History, day_of, past_changes, replay, sample
from inktrace.reports import history as reports
from inktrace.reports.wording import count
from inktrace.settings import DETECTORS, load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("revisions", nargs="?", default="HEAD", metavar="WHERE", help="a branch, BASE..HEAD, or a repository's folder")
    add("--since", type=day, metavar="DATE", help="leave out changes before this year, month or day")
    add("--per-month", type=positive, metavar="N", help="judge a random sample of at most N changes a month")
    add("--each-commit", action="store_true", help="judge a merged branch's commits one by one, not as one change")
    add("--detector", choices=DETECTORS, help="run this detector alone")
    add("--target-fpr", type=rate, metavar="R", help="a verdict's false-positive rate (default: 0.005)")
    add("--all", action="store_true", help="list every change, not only the latest flagged ones")
    add_running_arguments(parser, ("text", "json", "jsonl", "csv", "html"), cluster=False)
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    elsewhere = Path(arguments.revisions, ".git").exists() or arguments.revisions == "."
    repository = open_repository(Path(arguments.revisions if elsewhere else "."))
    settings = load_settings(repository.root).with_flags(target_fpr=arguments.target_fpr, only=arguments.detector)
    engine = Engine(with_model_flags(settings, arguments))
    commits, shallow = past_changes(repository, "HEAD" if elsewhere else arguments.revisions, arguments.each_commit)
    history = History()
    if shallow:
        history.notes.append("This clone is shallow; `git fetch --unshallow` brings the rest of its history.")
    commits = [commit for commit in commits if not arguments.since or day_of(commit) >= arguments.since]
    if not commits:
        raise InktraceError(" ".join(["no changes to judge.", *history.notes]).rstrip("."))
    if arguments.per_month and len(chosen := sample(commits, arguments.per_month)) < len(commits):
        history.notes.append(f"A sample of {count(len(commits), 'change')}: at most {arguments.per_month} a month.")
        commits = chosen
    form = format_of_report(arguments)
    with (
        report_stream(arguments.output) as out,
        closing(replay(engine, repository, commits, plan_of(arguments))) as past,
    ):
        changes = map(
            history.add, tracked(past, len(commits), "Replaying", arguments, streams=form in ("csv", "jsonl"))
        )
        if form in ("csv", "jsonl"):
            (reports.write_csv if form == "csv" else reports.write_lines)(changes, history, out)
            return 0
        list(changes)
        if form == "json":
            reports.write_object(history, out)
        elif form == "html":
            from inktrace.reports.html import write_history

            write_history(history, repository.root.name, out)
        else:
            from inktrace.reports.history_terminal import write_history as write_text

            write_text(history, out, arguments.all)
    return 0
