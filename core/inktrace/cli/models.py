"""`inktrace models`."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict

from inktrace.cli.model_options import add_model_arguments, with_model_flags
from inktrace.errors import InktraceError
from inktrace.models.published.listing import Entry, describe
from inktrace.models.published.trust import allowed, store_allowed, user_settings_file
from inktrace.reports.wording import printable
from inktrace.settings import DETECTORS, load_settings

_SCHEMA = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--download", action="store_true", help="fetch or update the models that the settings name")
    parser.add_argument(
        "--allow", action="append", default=[], metavar="ID", help="let this revision or hash run code from now on"
    )
    parser.add_argument("--revoke", action="append", default=[], metavar="ID", help="undo --allow")
    parser.add_argument("--json", action="store_true")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.allow or arguments.revoke:
        _change_trust(arguments.allow, arguments.revoke)
    settings = with_model_flags(load_settings(), arguments)
    entries = [describe(detector, settings, arguments.download) for detector in DETECTORS]
    if arguments.json:
        print(json.dumps({"schema": _SCHEMA, "models": [asdict(entry) for entry in entries], "allowed": allowed()}))
    else:
        _print_entries(entries)
    failed = [entry for entry in entries if entry.problem]
    for entry in failed:
        print(f"inktrace: {entry.detector}: {printable(entry.problem or '')}", file=sys.stderr)
    return 2 if any(arguments.download or entry.state == "error" for entry in failed) else 0


def _change_trust(allow: Sequence[str], revoke: Sequence[str]) -> None:
    ids = allowed()
    if unknown := [trust_id for trust_id in revoke if trust_id not in ids]:
        raise InktraceError(f"{unknown[0]!r} is not among the ids in {user_settings_file()}")
    store_allowed([*(trust_id for trust_id in ids if trust_id not in revoke), *allow])
    print(f"inktrace: saved in {user_settings_file()}", file=sys.stderr)


def _print_entries(entries: Sequence[Entry]) -> None:
    from rich.filesize import decimal

    for entry in entries:
        size = decimal(entry.bytes) if entry.bytes else None
        licence = f"licence: {entry.licence or 'none stated'}" if entry.licence or size else None
        details = "; ".join(filter(None, [entry.state, size, licence, f"source: {entry.source}"]))
        print(f"{entry.detector:<10}{printable(entry.model or entry.source)}\n{'':<10}{printable(details)}")
    if ids := allowed():
        print(f"\nAllowed to run code, in {user_settings_file()}:", *ids, sep="\n  ")
