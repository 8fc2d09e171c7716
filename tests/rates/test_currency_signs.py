import pytest
from openpyxl import Workbook
from typer.testing import CliRunner

from trackrecord_cli.commands import import_file
from trackrecord_cli.files.cells.currencies import sign_in_format
from trackrecord_cli.main import app

HEADER = "override_id,job,item,template,original_rate,new_rate,currency,reason,domain,date"


@pytest.fixture
def load(office, monkeypatch, tmp_path):
    monkeypatch.setattr(import_file, "open_context", lambda *_: office.world.context)

    def load(new_rate, *, original="0", job="a", currency="", id_="", number_format=None):
        path = tmp_path / "overrides"
        cells = [id_, job, "Labour", "labour", original, new_rate, currency, "low", "site", "2026-01-13"]
        if number_format:
            book = Workbook()
            book.active.append(HEADER.split(","))
            book.active.append(cells)
            book.active["F2"].number_format = number_format
            book.save(path)
        else:
            path.write_text(f"{HEADER}\n{','.join(cells)}\n", encoding="utf-8")
        return CliRunner().invoke(app, ["import", "--kind", "overrides", str(path)]).output

    return load


def impact(office):
    [candidate] = office.read("proposals/candidates", kind="common_miss")["candidates"]
    return candidate["evidence"]["total_impact"]


@pytest.mark.parametrize(("amount", "currency"), [("€90", "USD"), ("$90", "EUR"), ("CA$90", "USD")])
def test_a_sign_is_not_taken_for_a_templates_other_currency(load, office, amount, currency):
    office.template(currency=currency)
    assert f"but its template or item is in {currency}" in load(amount)
    assert office.read("proposals/candidates")["candidates"] == []


@pytest.mark.parametrize(
    ("amount", "currency"),
    [("€90", "EUR"), ("$90", "CAD"), ("$90", "USDC"), ("90 kr", "SEK"), ("¥90", "RMB"), ("$90", None)],
)
def test_a_sign_that_fits_its_template_is_taken(load, office, amount, currency):
    office.template(currency=currency)
    assert "Imported 1 override" in load(amount)
    assert "jobs" in office.lacks("rate_template")


def test_files_in_two_currencies_are_not_summed(load, office):
    load("€3000", job="a")
    office.template(currency="GBP")
    load("£4000", job="b")
    assert impact(office) == 4000


def test_dollars_do_not_join_an_item_in_euros(load):
    load("€3000", job="a")
    assert "is in EUR" in load("$4000", job="b")


def test_a_sign_must_fit_its_rows_currency(load):
    assert '"€90" is not in USD' in load("€90", currency="usd")


@pytest.mark.parametrize("id_", ["", "o1"])
def test_a_file_with_signs_and_one_without_are_the_same(load, id_):
    assert "Imported 1 override" in load("€90", id_=id_)
    assert "Already there" in load("90", id_=id_)


def test_a_workbooks_number_format_is_a_sign(load, office):
    office.template(currency="USD")
    assert "has amounts in €" in load(90.5, number_format="#,##0.00 [$€-407]")
    assert "Imported 1 override" in load(90.5, number_format='"$"#,##0.00')
    assert impact(office) == 90.5


@pytest.mark.parametrize(
    ("number_format", "sign"),
    [("General", None), ("[$-409]0.00;[Red]0.00", None), ("[$$-409]0", "$"), ('"NT$"0', "NT$")],
)
def test_a_locale_in_a_number_format_is_no_sign(number_format, sign):
    assert sign_in_format(number_format) == sign


def test_an_accounting_dash_is_an_item_that_was_left_out(load, office):
    load("$ 500.00", original="$ -   ")
    assert impact(office) == 500


def test_three_digits_after_a_point_are_ambiguous_beside_a_sign(load):
    assert "--decimal comma if it is 1500" in load("€1.500")
