"""Waiting on conditions. A deadline only turns a hang into a failure, so it is generous."""

import time

PATIENCE = 30


def until(condition, what, seconds=PATIENCE):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + seconds
    pause = 0.001
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(pause)
        pause = min(2 * pause, 0.05)
    return value
