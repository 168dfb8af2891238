import numpy as np
from scipy import stats

from tailorcat.draws import Stream, id_numbers, person_keys, uniform


def test_draws_are_splitmix64():
    # The reference generator's first output for the seed 0.
    key = np.array([(-(Stream.TIE << 40) * 0x9E3779B97F4A7C15) % 2**64], np.uint64)
    assert uniform(key, 1, Stream.TIE)[0] == (0xE220A8397B1DCDAF >> 11) / 2**53


def test_draws_are_uniform_and_unrelated_across_persons_steps_and_seeds():
    keys = person_keys(0, np.arange(20_000, dtype=np.uint64))
    draws = uniform(keys, 0, Stream.TIE)
    assert stats.kstest(draws, "uniform").pvalue > 0.001
    reseeded = uniform(person_keys(1, np.arange(20_000, dtype=np.uint64)), 0, Stream.TIE)
    for other in np.roll(draws, 1), uniform(keys, 1, Stream.TIE), uniform(keys, 0, Stream.ANSWER), reseeded:
        assert abs(np.corrcoef(draws, other)[0, 1]) < 4 / np.sqrt(20_000)


def test_ids_that_look_alike_draw_differently():
    assert len(set(id_numbers(["7", "007", "٧", "7 ", "ana"]))) == 5
