import json

import pytest

from tailorcat.lab import weiss1973


def test_the_six_records_come_out_as_printed():
    found = weiss1973.reproduce().to_dict()
    json.dumps(found, allow_nan=False)
    assert len(found["records"]) == 6
    for ours, printed in zip(found["records"], weiss1973.printed_records(), strict=True):
        assert [ours[key] for key in ("strata", "basal", "ceiling")] == [
            printed[key] for key in ("strata", "basal", "ceiling")
        ]
        assert ours["scores"] == pytest.approx(printed["printed_scores"], abs=0.011)
        assert ours["same_items"]
        assert ours["stopped_on_printed_item"]
    assert found["summary"]["scores_within_tolerance"] == 60


def test_a_record_that_differs_is_reported(monkeypatch):
    records = weiss1973.printed_records()
    records[0]["answers"] = records[0]["answers"][:-4] + "+++-"
    records[3]["printed_scores"][1] = 0
    monkeypatch.setattr(weiss1973, "printed_records", lambda: records)
    result = weiss1973.reproduce()
    found = result.to_dict()
    assert (found["summary"]["same_items"], found["summary"]["stopped_on_printed_item"]) == (5, 5)
    assert (found["records"][3]["scores_within_tolerance"], found["summary"]["largest_difference"]) == (9, None)
    assert "NO" in repr(result)


def test_each_record_is_printed():
    text = repr(weiss1973.reproduce())
    assert text.count("Path through the strata") == 6
    assert "60 of 60 scores" in text
