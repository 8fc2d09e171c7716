"""What a backtest found, for people and for programs."""

from collections.abc import Sequence
from pathlib import Path

from trackrecord.client.atomic import replace_atomically
from trackrecord.domain.fields import Model
from trackrecord_cli.backtest.attacks import MIN_RATINGS, Shift
from trackrecord_cli.backtest.baselines import HUB, OURS
from trackrecord_cli.backtest.metrics import Accuracy, accuracy_of
from trackrecord_cli.backtest.simulation import Prediction
from trackrecord_cli.output import print_table


class BacktestResults(Model):
    ratings: int
    predictions: int
    accuracy: dict[str, Accuracy]  # by method
    last_third: dict[str, Accuracy]
    attacks: list[Shift] | None


def results_of(
    ratings: int, predictions: Sequence[Prediction], attacks: list[Shift] | None
) -> BacktestResults:
    return BacktestResults(
        ratings=ratings,
        predictions=len(predictions),
        accuracy=_by_method(predictions),
        last_third=_by_method(predictions[len(predictions) * 2 // 3 :]),
        attacks=attacks,
    )


def _by_method(predictions: Sequence[Prediction]) -> dict[str, Accuracy]:
    return {
        method: accuracy_of([(it.scores[method], it.good) for it in predictions])
        for method in predictions[0].scores
    }


def save_predictions(path: Path, predictions: Sequence[Prediction]) -> None:
    with replace_atomically(path) as file:
        file.write(b"row,score\n")
        for prediction in sorted(predictions, key=lambda it: it.row):
            file.write(f"{prediction.row},{prediction.scores[OURS]:.9f}\n".encode())


def show(results: BacktestResults) -> None:
    whole = f"{results.predictions:,} predictions from {results.ratings:,} ratings"
    for title, by_method in ((whole, results.accuracy), ("Their last third", results.last_third)):
        rows = [
            (method, *("-" if value is None else f"{value:.4f}" for _, value in accuracy))
            for method, accuracy in by_method.items()
        ]
        print_table(title, ("Method", "AUC", "Brier", "Calibration error"), rows)
    if results.attacks is not None:
        print_table(
            f"Median shift of providers with {MIN_RATINGS}+ ratings: bad ones are praised, good ones smeared",
            ("Scenario", "Providers", OURS, HUB),
            [(it.scenario, it.providers, _signed(it, OURS), _signed(it, HUB)) for it in results.attacks],
        )


def _signed(shift: Shift, method: str) -> str:
    return f"{shift.median_shift[method]:+.3f}" if shift.providers else "-"
