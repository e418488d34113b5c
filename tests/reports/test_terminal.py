import io
import sys
import time

from inktrace.cli.progress import with_progress


def test_flags_come_first_and_the_verdict_last(repo, run, flagged, terse):
    repo.write({"a.py": terse(), "z.py": flagged["inventory.py"], "logo.png": b""})
    lines = run("scan").out.splitlines()
    assert lines[2].startswith("z.py: flagged, ")
    assert lines[3].split()[::2] == ["z.py:10", "load_inventory"]
    assert not [line for line in lines if "a.py" in line]
    assert "1 of 2 files flagged; 0.01 expected by chance (false-positive rate 0.5% a file)." in lines
    assert "Files not read: .png 1." in lines
    assert lines[-1] == "Verdict: flagged: two or more parts read as AI-written (false-positive rate 0.5%)"


def test_one_flagged_paragraph_is_a_hint(repo, run, flagged, terse):
    paragraph = max(flagged["guide.md"].split("\n\n"), key=len)
    repo.write({"a.py": terse(), "one.md": paragraph})
    done = run("scan", "--fail")
    assert done.status == 0
    assert done.out.startswith("Hints, in files that are not flagged")
    assert "a hint only" in done.out


def test_a_long_report_names_every_flagged_file_and_details_the_strongest(repo, run, flagged):
    repo.write({f"f{number:02}.md": flagged["guide.md"] for number in range(14)})
    out = run("scan").out
    assert all(f"f{number:02}.md: flagged" in out for number in range(14))
    assert out.count(".md:12 ") == 10


def test_unread_code_is_not_lost_among_other_types(repo, run, terse):
    repo.write({f"{copy}.x{number}": "" for number in range(20) for copy in "ab"} | {"vendor/a.py": terse()})
    [line] = [line for line in run("scan").out.splitlines() if line.startswith("Files not read")]
    assert line.startswith("Files not read: python 1, .x0 2, ")
    assert line.endswith(", and 18 of 9 other types.")


def test_all_lists_parts_that_were_not_flagged_or_not_scored(repo, run, terse):
    repo.write({"a.py": terse() + "\ndef tiny(): pass\n"})
    assert "crc0" not in run("scan").out
    out = run("scan", "--all").out
    assert "crc0" in out
    assert "tiny  not scored: under" in out


def test_colour_keeps_markup_in_names_as_text(repo, run, flagged, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    repo.write({"[red]a.py": flagged["inventory.py"]})
    out = run("scan").out
    assert "[red]a.py" in out
    assert sys.platform == "win32" or "\x1b[" in out


def test_progress_shows_only_on_a_terminal_and_only_for_long_work(monkeypatch):
    def shown(terminal, seconds):
        stream, clock = io.StringIO(), iter(range(0, 10**6, seconds) if seconds else [0] * 99)
        stream.isatty = lambda: terminal
        with monkeypatch.context() as patch:
            patch.setenv("TERM", "xterm")
            patch.setattr(sys, "stderr", stream)
            patch.setattr(time, "monotonic", lambda: next(clock))
            assert list(with_progress("abcd", 4, "Scanning")) == list("abcd")
        return "Scanning" in stream.getvalue()

    assert [shown(True, 1), shown(True, 0), shown(False, 1)] == [True, False, False]
