"""What a study's report says of its measures."""

from typing import Any

from tailorcat.lab import decisions
from tailorcat.lab.studies.settings import Heading
from tailorcat.lab.studies.tables import spelt

TABLES = {
    "Validity": {
        "r": "the score's correlation with the truth",
        "r_unasked": "its correlation with the items that the person was not asked",
        "tau": "Kendall's tau-b with the truth",
        "spearman": "the rank correlation with the truth",
        "undefined": "the share of people with no score, who count as the lowest",
        "r_defined": "r without them",
        "retest_r": "the correlation of two sittings by the same people",
    },
    "Error": {
        "bias": "the mean of estimate minus truth",
        "rmse": "the root of its mean square",
        "standard_error": "its standard deviation",
        "stated_se": "the standard error that the method itself states",
    },
    "Percent": {
        "coverage": "how often the 90% interval holds the percent right on the whole test",
        "interval_width": "that interval's mean width, in points",
        "percent_bias": "the mean error of percent, in points",
        "percent_rmse": "the root of its mean square",
    },
    "Length and exposure": {
        "length": "the mean number of items asked",
        "median_length": "the median in a cohort",
        "max_length": "the longest test in a cohort",
        "max_exposure": "the share of people who saw the most used item",
        "bank_used": "the share of items that anyone saw",
        "overlap": "the share of their items that two people have in common",
    },
    "Pass and fail": {
        "accuracy": "the share of people on the same side of the cut as on the whole test",
        "false_pass": "the share of those below the cut on the whole test who pass",
        "false_fail": "the share of those who reach it on the whole test who fail",
    },
    "Worth": {
        "worth": "how many items of a random fixed form each item is worth",
        "equivalent_length": "the length of a random form with the same r, undefined if the whole bank falls short",
        "fixed_form_r": "the r of a random form as long as this test",
    },
    "Predicting error": {
        "detail_r": "the detail's correlation with the size of the error",
        "rmse_low_detail": "the RMSE of people at or below its median",
        "rmse_high_detail": "that of people above it",
        "detail_defined": "the share of people who have the detail",
    },
}
MEANINGS = {name: meaning for table in TABLES.values() for name, meaning in table.items()} | {
    "information": "the score's precision at each ability, whatever its scale; 1 over its root is a standard error"
}
FLATTERED = f"The truth here is the percent right on the whole test. {decisions.FLATTERED} r_unasked shares none."
EQUATED = (
    "These scores are not on the scale of true ability, so before errors were taken they were given the mean and SD "
    "of their cohort's true abilities: {}."
)


def how_run(heading: Heading, replayed: bool) -> str:
    said = f"Replications: {heading.replications:,}, from seed {heading.seed}. In each, every method met the same "
    said += "people giving the same answers. "
    if heading.replications == 1:
        said += "One replication gives no Monte Carlo error."
    else:
        said += "After ± stands the Monte Carlo standard error."
        said += " It holds for these people, and leaves out how others would differ." if replayed else ""
    return said + (f" A person passes if their percent reaches {heading.cut:g}." if heading.cut is not None else "")


def settings(values: dict[str, Any]) -> str:
    return "; ".join(f"{key} = {spelt(value)}" for key, value in values.items())
