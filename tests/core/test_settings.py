import pytest

from inktrace import Engine, InktraceError
from inktrace.settings import load_settings, parse_settings


def test_settings_are_found_from_a_subfolder_and_apply_by_path(repo, examples, monkeypatch):
    source = (examples / "inventory.py").read_bytes()
    repo.write(dict.fromkeys(("src/a.py", "src/old/b.py", "src/strict/c.py", "src/docs/d.py"), source))
    repo.write(
        {
            ".inktrace.yaml": "exclude: [old/]\noverrides:\n- {paths: [src/strict/], target_fpr: 0.001}\n"
            "- {paths: ['**/docs/*'], detectors: [editlens]}\n"
        }
    )
    monkeypatch.chdir(repo.root / "src")
    files = {file.path: file for file in Engine().scan(["."]).files}
    assert {path: file.rate for path, file in files.items()} == {"a.py": 0.005, "strict/c.py": 0.001, "docs/d.py": None}
    assert files["docs/d.py"].outcome == "skipped"
    assert load_settings().with_flags(target_fpr=0.01).for_path("src/strict/c.py").target_fpr == 0.01


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"target-fpr: 0.01", "unknown key 'target-fpr'; did you mean 'target_fpr'"),
        (b"overrides: [{paths: [a], detector: [code]}]", "did you mean 'detectors'"),
        (b"trust: [abc]", "unknown key 'trust'"),
        (b"target_fpr: 5", "target_fpr must be smaller"),
        (b"target_fpr: 1%", "target_fpr must be number"),
        (b"exclude: vendor", "exclude must be array"),
        (b"- a", "must be object"),
        (b"version: 2", "version"),
        (b"a: b\n c: [", "line 2"),
        (b"exclude: [caf\xe9]", "utf-8|invalid"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, content, message):
    with pytest.raises(InktraceError, match=message):
        parse_settings(tmp_path, content)


@pytest.mark.parametrize("content", [b"target_fpr: 0.01", b"\xef\xbb\xbfversion: 1\r\ntarget_fpr: 0.01\r\n"])
def test_a_file_may_be_saved_in_any_usual_way(tmp_path, content):
    assert parse_settings(tmp_path, content).target_fpr == 0.01
