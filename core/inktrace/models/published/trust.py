"""Which remote code and pickles the user has allowed. No file in a repository has a say."""

import re
from collections.abc import Sequence
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.folders import config_folder

FORMAT = 1
_EXACT = re.compile(r"sha256:[0-9a-f]{64}|[\w.-]+/[\w.-]+@[0-9a-f]{40}")


class NotTrustedError(InktraceError):
    def __init__(self, what: str, trust_id: str) -> None:
        super().__init__(
            f"{what}, which can run any code on this machine. If you trust it, run: "
            f"inktrace models --allow {trust_id} (or, for one run, pass that id to --trust)"
        )
        self.trust_id = trust_id


def user_settings_file() -> Path:
    return config_folder() / "settings.yaml"


def exact(trust_id: str) -> str:
    """A name or a branch would also allow whatever is pushed there later."""
    if not _EXACT.fullmatch(trust_id):
        raise InktraceError(f"{trust_id!r} is neither OWNER/NAME@COMMIT (40 hex digits) nor sha256:HASH (64)")
    return trust_id


def require_trust(what: str, trust_id: str, flags: Sequence[str]) -> None:
    if trust_id not in flags and trust_id not in allowed():
        raise NotTrustedError(what, trust_id)


def allowed() -> list[str]:
    import yaml

    path = user_settings_file()
    try:
        stored = yaml.safe_load(path.read_bytes()) or {}
    except FileNotFoundError:
        return []
    except (OSError, yaml.YAMLError) as error:
        raise InktraceError(f"cannot read {path}: {str(error).splitlines()[0]}") from None
    if isinstance(stored, dict) and stored.get("version", FORMAT) != FORMAT:
        raise InktraceError(f"{path} has version {stored['version']}; this version of inktrace reads {FORMAT}")
    ids = (stored.get("trust") or []) if isinstance(stored, dict) and set(stored) <= {"version", "trust"} else None
    if not isinstance(ids, list):
        raise InktraceError(f"{path} takes two keys: `version`, and `trust` with a list of ids")
    try:
        return [exact(str(trust_id)) for trust_id in ids]
    except InktraceError as error:
        raise InktraceError(f"{path}: {error}") from None


def store_allowed(ids: Sequence[str]) -> None:
    import yaml

    content = yaml.safe_dump({"version": FORMAT, "trust": [*dict.fromkeys(map(exact, ids))]}, sort_keys=False)
    path = user_settings_file().resolve()  # a link into the user's dotfiles stays a link
    partial = path.with_suffix(".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(content, encoding="utf-8")
        partial.replace(path)
    except OSError as error:
        raise InktraceError(f"cannot write {path}: {error.strerror}") from None
