"""The charts of a calibration."""

from tailorcat.lab.calibrate import Calibration
from tailorcat.reports.canvas import Chart
from tailorcat.reports.charts.items import of_bank


def charts(calibration: Calibration, item: str | None = None) -> list[Chart]:
    return of_bank(calibration.bank, item, calibration.fit.mean, calibration.fit.sd)
