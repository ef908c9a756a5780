"""Runs the Python examples of the manual. An `output` block after one must be its output."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    page
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    if "```python" in page.read_text()
]
MARK = "-- end of the block --\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page):
    blocks = re.findall(
        r"^```python\n(.*?)^```\n(?:\n```output\n(.*?)^```)?", page.read_text(), re.M | re.S
    )
    Path("page.py").write_text("".join(f"{code}print({MARK!r}, end='')\n" for code, _ in blocks))
    result = subprocess.run([sys.executable, "page.py"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.split(MARK)[:-1] == [output for _, output in blocks]
