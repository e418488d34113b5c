"""The pages, in Chromium."""

import io
from dataclasses import replace

import pytest

from inktrace.engine import Engine
from inktrace.reports import html
from inktrace.reports.results import Results

HOSTILE = "</pre><script>document.title='run'</script><img src=x onerror=\"document.title='run'\">{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def browser(tool):
    from playwright.sync_api import sync_playwright

    program = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and fails the test if it logs an error or asks for anything but itself."""
    problems, pages = [], []

    def open_page(source, **options):
        path = tmp_path / "page.html"
        path.write_text(source, "utf-8")
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not problems


@pytest.fixture
def report(repo, run, flagged, terse):
    repo.write(
        {"a.py": terse(), "m.py": "def f(): pass\n", "y.py": flagged["inventory.py"], "z.tex": flagged["paper.tex"]}
    )
    return run("scan", "--format", "html").out


def style(page, selector, name):
    return page.locator(selector).first.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def test_the_overview_is_sorted_by_evidence_and_text_is_shaded(show, report):
    page = show(report, java_script_enabled=False)
    names = page.locator("tbody th").all_inner_texts()
    assert sorted(names[:2]) + names[2:] == ["y.py", "z.tex", "a.py", "m.py"]
    assert "def load_inventory" in page.locator(".file[data-name='y.py'] .unit.flagged").first.inner_text()
    assert page.locator(".file[data-name='y.py'] mark").count() > 0
    assert page.locator(".unit.flagged").count() == page.locator(".says", has_text="reads as AI-written").count()


def test_light_and_dark(show, report):
    page = show(report, color_scheme="dark")
    dark = style(page, "body", "backgroundColor")
    page.emulate_media(color_scheme="light")
    assert style(page, "body", "backgroundColor") != dark
    assert style(page, ".unit.flagged", "backgroundColor") != style(page, "[data-name='a.py'] .unit", "backgroundColor")
    page.get_by_role("button", name="Light or dark").press("Enter")
    assert style(page, "body", "backgroundColor") == dark


def test_the_keyboard_reaches_everything(show, report):
    page = show(report, viewport={"width": 380, "height": 700})

    def focused():
        return page.evaluate("document.activeElement.id || document.activeElement.textContent")

    flags = page.locator(".unit.flagged").evaluate_all("(units) => units.map((unit) => unit.id)")
    for key, expected in (("n", flags[0]), ("n", flags[1]), ("p", flags[0]), ("p", flags[-1]), ("/", "filter")):
        page.keyboard.press(key)
        assert focused() == expected
    page.keyboard.type("a.p")
    assert page.locator("tbody tr:visible th").all_inner_texts() == ["a.py"]
    for _ in range(3):
        page.keyboard.press("Tab")
    assert focused() == "a.py"
    page.keyboard.press("Enter")
    page.get_by_text("def crc0").wait_for(state="visible")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_scanned_text_stays_text(repo, show, flagged):
    repo.write({"a.py": flagged["inventory.py"].replace("# Handle", f"# {HOSTILE} \u202e Handle")})
    engine = Engine()
    [file] = engine.scan("a.py").files
    name, out = f'"><b id="x">{HOSTILE}', io.StringIO()
    html.write_report(Results.of(engine.report([replace(file, path=name)], {HOSTILE: 1})), out)
    page = show(out.getvalue())
    assert (page.locator("script").count(), page.locator("img, #x").count(), page.title()) == (1, 0, "inktrace: 1 file")
    assert page.locator("tbody th").inner_text() == name
    assert f"{HOSTILE} \\u202e" in page.locator("pre").first.inner_text()


def test_windows_are_plotted_against_both_thresholds(repo, show, flagged):
    repo.write({"paper.tex": flagged["paper.tex"]})
    engine = Engine()
    [file] = engine.scan("paper.tex").files
    windows = tuple(
        replace(window, result=replace(window.result, value=value, nn_margin=margin))
        for window, value, margin in zip(file.paper.findings, (0.2, 0.9), (9.0, -3.0), strict=False)
    )
    paper = replace(
        file.paper, findings=windows, lr_threshold=0.335, nn_k2=-3.0, nn_threshold=7.48, ai_statement="<i>No"
    )
    out = io.StringIO()
    html.write_report(Results.of(engine.report([replace(file, paper=paper)])), out, papers=True)
    page = show(out.getvalue())
    sides = []
    for chart in page.locator("figure").all():
        line = chart.locator("path.threshold").evaluate("(line) => line.getBBox().y")
        above = [float(dot.get_attribute("cy")) < line for dot in chart.locator("circle").all()]
        sides.append((chart.locator("text.threshold").text_content(), above))
    assert sides == [("threshold 0.335", [False, True]), ("threshold 7.48", [True, False])]
    assert "NN / threshold" in page.locator("thead").inner_text()
    assert "<i>No" in page.locator("blockquote").inner_text()
    page.get_by_role("link", name="Window 2").first.click()
    assert "window 2" in page.locator(".unit:target").inner_text()


def test_a_big_page_keeps_the_strongest_texts_and_says_so(repo, run, flagged, terse, monkeypatch):
    monkeypatch.setattr(html, "MOST_CHARACTERS", 6000)
    repo.write({f"f{number}.py": terse(number) for number in range(9)} | {"z.py": flagged["inventory.py"]})
    page = run("scan", "--format", "html").out
    assert "load_inventory" in page
    assert page.count("<tr data-name") == 10
    assert f"leaves out the text of {10 - page.count('<details')} files" in page


def test_the_history_page_has_a_bar_for_each_month_with_a_flag(repo, run, show, flagged, terse):
    repo.commit({"a.py": terse()}, HOSTILE, "2019-03-05T12:00:00Z")
    repo.commit({"b.py": flagged["inventory.py"]}, "Add\n\nAssisted-by: Claude", "2025-06-01T12:00:00Z")
    page = show(run("history", "--format", "html").out)
    assert page.locator(".bar title").all_text_contents() == ["2025-06: 1 of 1"] * 2
    assert page.locator("text.threshold").text_content() == "baseline 0.0%"
    assert page.locator("tr[data-name] th").all_inner_texts() == ["Add", HOSTILE]
    page.get_by_label("Flagged only").check()
    assert page.locator("tr[data-name]:visible").count() == 1
