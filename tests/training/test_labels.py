from datetime import UTC, datetime

import pytest

from inktrace.git.repository import Commit
from inktrace.training.labels import label_commit
from inktrace.training.manifest import HOLDOUT_FOLD, MANIFEST, fold_of, read_manifest

PERSON = "Test <test@example.com>"
CLAUDE = "\n\nCo-authored-by: Claude <noreply@anthropic.com>"


@pytest.mark.parametrize(
    ("month", "author", "message", "ban", "expected"),
    [
        ("2021-05", PERSON, "Fix", "", ("human", "")),
        ("2021-06", PERSON, "Fix", "", ("placebo", "")),
        ("2020-01", "dependabot[bot] <bot@example.com>", "Bump", "", None),
        ("2020-01", PERSON, 'Revert "Fix"', "", None),
        ("2022-11", PERSON, "Fix", "", None),
        ("2026-01", PERSON, "Fix" + CLAUDE, "", ("ai", "claude")),
        ("2026-01", "Copilot <1+Copilot@users.noreply.github.com>", "Fix", "", ("ai", "copilot")),
        ("2026-01", PERSON, "Fix\n\nCo-authored-by: Copilot <1+Copilot@users.noreply.github.com>", "", None),
        ("2026-01", PERSON, f"Squash\n\n* One\n\n* Two{CLAUDE}\n\n* Three\n\n---------{CLAUDE}", "", None),
        ("2026-01", PERSON, "Fix", "2025-12", ("banned", "")),
        ("2025-12", PERSON, "Fix", "2025-12", None),
    ],
)
def test_a_commit_is_labelled_by_its_date_and_declarations(month, author, message, ban, expected):
    time = int(datetime.fromisoformat(f"{month}-15").replace(tzinfo=UTC).timestamp())
    assert label_commit(Commit("0" * 40, ("1" * 40,), author, time, time, message), ban) == expected


def test_the_committed_split_keeps_each_owner_in_one_fold():
    sources = read_manifest(MANIFEST)
    assert len({source.name.lower() for source in sources}) == len(sources) > 200
    assert all(len(source.commit) == 40 for source in sources)
    assert {fold_of(source.name) for source in sources} == set(range(HOLDOUT_FOLD + 1))
    assert fold_of("Apache/maven") == fold_of("apache/struts") == 0
