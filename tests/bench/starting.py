"""How soon a gateway is ready, and how much memory it then takes while nothing is due."""

import time
from datetime import datetime, timedelta, timezone

from program import memory_of
from workload import Figures, batch_body, payload_of, post

SETTLING_SECONDS = 3
BATCH = 1000


def fill(bench, api, endpoints, pending):
    """Each endpoint is the default one of an application, and its messages are due in an hour."""
    body = f'{{"name":"Merchant","webhookUrl":"https://{bench.sink.address}/hook"}}'.encode()
    apps = post(bench, api, ["/app"], body, endpoints).split()[::2]
    due = (datetime.now(timezone.utc) + timedelta(hours=1)).isoformat()
    for first in range(0, endpoints, BATCH):
        body = batch_body(apps[first : first + BATCH], payload_of(1024), deliverAt=due)
        post(bench, api, ["/batch"], body, pending // endpoints, connections=2)


def restart(gateway):
    gateway.stop()
    begun = time.monotonic()
    gateway.start()
    ready = time.monotonic() - begun
    time.sleep(SETTLING_SECONDS)
    peak, settled = (memory_of(gateway.process.pid, it) / 2**20 for it in ["VmHWM", "VmRSS"])
    return Figures(ready=1000 * ready, memory=peak, settled=settled)
