import json

import pytest

from inktrace.errors import ReadError
from inktrace.readers.documents import NotAuthoredError

MARKDOWN = """---
title: Not prose

summary: Nor this
---
# Setup

First *paragraph* with `code`, a [link](http://a.org), [another][ref] and a note.[^1]
Second<br>line.

```python
x = 1

# not a heading

Not prose
```

| a | b |
|---|---|
| Not | prose |

> Not mine.

> [!NOTE]
> My warning.

<!-- A comment

# that runs on

and on -->

<details><summary>More</summary>
<p>Inside &amp; <b>bold</b>.</p>
<pre>Not prose</pre>
</details>

<blockquote>

Not mine either.

</blockquote>

$$
x = y
$$

::: {.callout-tip}
In a callout.
:::

[ref]: http://a.org
[^1]: The note itself.
"""

RST = """\
Setup
=====

First *paragraph* with ``code``, :func:`~a.b`, :ref:`a label <x>` and a `link
<http://a.org>`_ too [1]_::

    Not prose

.. code-block:: python

   x = 1

.. include:: secret.txt

.. csv-table::
   :file: secret.txt

.. A comment.

.. note:: My warning,
   in two lines.

.. py:function:: f(x)

   What it does.

=====  =====
a      b
=====  =====
Not    prose

Nor    this
=====  =====

Someone said:

    Not mine.

- An item.
"""

QUARTO = """---
title: Hours
abstract: |
  What we find.
bibliography: refs.bib
---

# Data {#sec-data}

@card1994 find $\\beta_1$ is `r round(x, 2)` [see @doe2001, p. 3] --- as in @fig-one and \\emph{here}. Pay $5 or $6.

```{r setup, echo=FALSE}
x <- 1

y <- 2
```

\\begin{table}
Not prose

Nor this
\\end{table}

{{< include _more.qmd >}}

```{r, child = "gone.Rmd"}
```
The end.
"""


def placed(units):
    return [(" ".join(unit.text.split()), unit.start_line, unit.end_line) for unit in units if not unit.skipped]


def test_markdown(read):
    units = read("a.md", MARKDOWN)
    assert placed(units) == [
        ("First paragraph with code, a link, another and a note. Second line.", 8, 9),
        ("My warning.", 26, 26),
        ("More", 34, 34),
        ("Inside & bold.", 35, 35),
        ("In a callout.", 50, 50),
        ("The note itself.", 54, 54),
    ]
    assert {unit.section for unit in units} == {"Setup"}


def test_rst_runs_no_directive(write, read):
    write({"secret.txt": "Secret words."})
    units = read("a.rst", RST)
    assert placed(units) == [
        ("First paragraph with code, a.b, a label and a link too :", 4, 5),
        ("My warning, in two lines.", 20, 21),
        ("What it does.", 25, 25),
        ("Someone said:", 35, 35),
        ("An item.", 39, 39),
    ]
    assert {unit.section for unit in units} == {"Setup"}


@pytest.mark.parametrize("name", ["a.rst", "a.md"])
def test_markup_nested_too_deeply_is_refused(read, name):
    with pytest.raises(ReadError, match="nested too deeply"):
        read(name, "- " * 2000 + "x")


@pytest.mark.parametrize("name", ["a.qmd", "a.Rmd"])
def test_quarto_and_r_markdown(write, read, name):
    write({"_more.qmd": "\nIncluded words.\n"})
    units = read(name, QUARTO)
    assert placed(units) == [
        ("What we find.", 4, 4),
        ("Card (1994) find β1 is 1 (Doe, 2001) — as in 1 and here. Pay $5 or $6.", 10, 10),
        ("Included words.", 2, 2),
        ("The end.", 28, 28),
    ]
    assert (units[1].section, units[1].end_column) == ("Data", len(QUARTO.split("\n")[9]) + 1)
    assert units[2].path == "_more.qmd"
    assert units[3].skipped.startswith("not read: gone.Rmd")


def notebook(*cells, language="python"):
    listed = [
        {"cell_type": kind, "source": text.splitlines(True), "outputs": [{"text": "No."}]} for kind, text in cells
    ]
    return json.dumps({"cells": listed, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4})


def test_a_notebook_gives_cell_and_line(read):
    cells = [
        ("markdown", "# Title\n\nSome words."),
        ("raw", "Not read."),
        ("code", "%matplotlib inline\n!pip install x\n\ndef area(r):\n    return r * r\n"),
        ("code", "%%bash\nls -l"),
        ("code", "%%time\nrows = load()\nprint(rows)"),
        ("code", "# inktrace: ignore\ndef mine():\n    pass"),
    ]
    units = read("a.ipynb", notebook(*cells))
    assert [(unit.kind, unit.name, unit.cell, unit.end_line, unit.ignored) for unit in units] == [
        ("paragraph", "Some words.", 1, 3, False),
        ("function", "area", 3, 5, False),
        ("block", "cell", 5, 3, False),
        ("function", "mine", 6, 3, True),
    ]
    assert units[2].text == "rows = load()\nprint(rows)"


def test_a_notebook_says_which_cells_it_did_not_read(read):
    words, code = read("a.ipynb", notebook(("markdown", "Words."), ("code", "x <- 1"), language="R"))
    assert words.text == "Words." and "language without a reader" in code.skipped


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n"cells": [\n<<<<<<< HEAD', "line 3 is not valid JSON"),
        ('{"cells": 3}', "no valid list of cells"),
        ('{"worksheets": []}', "format 3"),
        ('{"cells":' + "[" * 100_000, "damaged notebook"),
        ("", "empty file"),
    ],
    ids=range(5),
)
def test_a_broken_notebook_names_the_cause(read, content, cause):
    with pytest.raises(ReadError, match=cause):
        read("a.ipynb", content)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("2024-01-02 10:00:01 INFO the worker has started and is ready.\n" * 50, "data or a log"),
        ("id\tname\tnote\n" + "1\tAnn\tThis is a sentence about her.\n" * 50, "data or a log"),
        ("0.12 3.4 5.6 7.8\n" * 50, "data or a log"),
        ("apple\npear\nplum\n" * 50, "data or a log"),
        ("   GNU GENERAL PUBLIC LICENSE\n   Version 3\n\nThe terms follow.", "licence text"),
    ],
    ids=range(5),
)
def test_a_text_file_that_is_not_prose_is_skipped(read, content, reason):
    with pytest.raises(NotAuthoredError, match=reason):
        read("a.txt", content)


def test_only_the_authors_paragraphs_of_a_text_file_count(prose, paragraphs):
    others = [
        "12:00:01 ERROR the disk is full\n" * 3,
        f"As she put it, “{paragraphs[1]}”",
        f"> {paragraphs[2]}",
        "Permission is\nhereby granted, free of charge, to any person.",
    ]
    assert prose("a.txt", "\n\n".join([paragraphs[0], *others, paragraphs[3]])) == [paragraphs[0], paragraphs[3]]
