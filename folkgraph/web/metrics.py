"""Prometheus metrics."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from folkgraph.jobs.live.follower import Live
from folkgraph.web.queues import WorkQueue

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics(Collector):
    def __init__(self, live: Live, queues: Iterable[WorkQueue]) -> None:
        self._live, self._queues = live, list(queues)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        self._seconds = Histogram(
            "folkgraph_request_seconds",
            "Time to answer.",
            ["route", "status"],
            registry=self._registry,
            buckets=_BUCKETS,
        )

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._seconds.labels(route, status).observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        state = self._live.state
        yield GaugeMetricFamily("folkgraph_database_up", "Whether the last check of Neo4j passed.", not state.problem)
        age = time.time() - state.as_of
        yield GaugeMetricFamily("folkgraph_age_seconds", "Time since memory was known to hold every write.", age)
        yield CounterMetricFamily("folkgraph_refreshes", "Times that new data was swapped in.", state.version)
        yield CounterMetricFamily("folkgraph_exports", "Times that the journal was not enough.", self._live.exports)
        size = GaugeMetricFamily("folkgraph_size", "What is in memory.", labels=["of"])
        for counted, number in asdict(state.view.counts).items():
            size.add_metric([counted], number)
        waiting = GaugeMetricFamily("folkgraph_waiting_requests", "Requests in a queue.", labels=["queue"])
        for queue in self._queues:
            waiting.add_metric([queue.name], queue.waiting)
        yield from (size, waiting)
