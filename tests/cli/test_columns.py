import subprocess
import sys

import pytest
from rich.cells import cell_len

from trackrecord_cli.columns import lay_out


def test_columns_line_up_whatever_the_script():
    rows = [("Domain", "Jobs"), ("翻訳", "1"), ("", "12345")]
    assert lay_out(rows, 80) == [[" Domain   Jobs  "], [" 翻訳     1     "], ["          12345 "]]


@pytest.mark.parametrize("text", ["some words " * 20, "x" * 300, "翻訳" * 40, "a 翻訳 e\u0301 " * 20])
@pytest.mark.parametrize("width", [12, 40, 80])
def test_long_text_is_folded_to_the_width_and_none_is_lost(text, width):
    [lines] = lay_out([("id", text)], width)
    assert max(map(cell_len, lines)) <= width
    assert "".join("".join(lines).split()) == "id" + "".join(text.split())


def test_a_table_prints_without_the_slow_parts_of_rich_and_in_any_encoding():
    program = """
import sys
from trackrecord_cli.output import print_table
sys.stdout.reconfigure(encoding="cp1252")
print_table("Title", ["Name"], [["value"]])
assert "rich.console" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["Title", "Name", "-------", "value"]
