"""The servers and database of one run, and the ways to break them. Only these processes are ever signalled."""

import json
import os
import signal
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.client import HTTPException

import postgres
from running import Server, Visitor, is_running, until, write_bank

URL = "http://localhost"
"""What a load balancer in front would be called. Clients connect to a server's own port on 127.0.0.1."""
METRICS_TOKEN = "for-this-run"


class Site:
    def __init__(self, folder, servers, cluster):
        self.folder, self.servers, self.cluster = folder, servers, cluster
        self.link, self.ports = servers[0].link(), [server.port for server in servers]
        self.events, self.errors = Counter(), Counter()

    def aim(self, fault, server):
        """A function that strikes at once. `fault` is "server", "web", "refitter" or "database"."""
        self.events["database restarts" if fault == "database" else f"{fault} kills"] += 1
        if fault == "database" and self.cluster:
            return partial(self._restart_cluster, crash=self.events["database restarts"] % 2 == 1)
        if fault in ("server", "database"):  # SQLite recovers from its log when the next process opens it.
            return partial(self._start_again, server)
        web, refitter = until(partial(_workers, server), "the server's processes")
        return partial(_kill, web if fault == "web" else refitter)

    def recover(self):
        for server in self.servers:
            until(partial(self._works, server), "the server to be ready")

    def end(self, server):
        """Its process group was made for it when it was started."""
        if server.process.poll() is None:
            children = server.children()
            os.killpg(server.process.pid, signal.SIGKILL)
            server.process.wait()
            until(lambda: not any(map(is_running, children)), "the server's processes to die")
        self.errors.update(map(_gist, server.err.splitlines()))

    def _restart_cluster(self, crash):
        self.cluster.stop(crash)
        time.sleep(0.5)
        self.cluster.start()

    def _start_again(self, server):
        self.end(server)
        server.start()

    def _works(self, server):
        if server.process.poll() is not None:
            # It stops by itself if its web process dies twice in a few seconds. A service manager would start it.
            self.events["servers that gave up, and were started again"] += 1
            self._start_again(server)
        with suppress(OSError, HTTPException):
            return _workers(server) and Visitor(server.port, URL).visit("/readyz").status == 200
        return False


def _kill(pid):
    os.kill(pid, signal.SIGKILL)
    until(lambda: not is_running(pid), "the process to die")


def _workers(server):
    with suppress(OSError):
        return len(found := server.workers()) == 2 and found
    return False


def _gist(line):
    with suppress(ValueError):
        logged = json.loads(line)
        return " ".join((logged["message"], logged.get("route", ""), *(e["type"] for e in logged.get("errors", ()))))
    return line


@contextmanager
def site_on(database, folder, items, length):
    with ExitStack() as stack:
        cluster = stack.enter_context(postgres.Cluster()) if database == "postgres" else None
        data = cluster.database() if cluster else folder / "data"
        arguments = "serve", write_bank(folder / "bank.csv", items), "--length", length, "--seed", 1, "--url", URL
        settings = {"TAILORCAT_METRICS_TOKEN": METRICS_TOKEN}
        servers = [stack.enter_context(Server(data, *arguments, env=settings)) for _ in range(2 if cluster else 1)]
        yield Site(folder / "data", servers, cluster)
