"""Slow pages leave threads for examinees and for a load balancer's probes."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

from tailorcat.server import pool


def test_a_stalled_queue_turns_the_rest_away_and_a_moving_one_serves_all(monkeypatch):
    done = Event()
    pages = pool.Pool(lambda *_: [b"page" if done.wait(30) else b""], threads=1, places=2)
    with ThreadPoolExecutor(8) as server:

        def requests(count):
            return as_completed([server.submit(pages, {}, lambda *_: None) for _ in range(count)])

        monkeypatch.setattr(pool, "STALLED_SECONDS", 0.1)
        stalled = requests(5)
        assert all(b"busy" in next(stalled).result()[0] for _ in range(3))
        done.set()
        assert [each.result() for each in stalled] == [[b"page"]] * 2
        monkeypatch.setattr(pool, "STALLED_SECONDS", 30)
        assert [each.result() for each in requests(100)] == [[b"page"]] * 100
