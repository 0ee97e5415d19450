"""A step in the machine's time is believed only once it has lasted."""

import pytest

from hackles.clock import SteadyClock
from tests.support.clock import FakeClock
from tests.support.records import T0


@pytest.mark.parametrize("step", [3 * 3600, -3 * 3600])
def test_a_step_counts_only_once_it_has_lasted(step):
    clock = SteadyClock(machine := FakeClock(T0))
    for _ in range(3):
        before = clock.now()
        machine.step(step)
        machine.sleep(40)
        assert clock.now() == before + 40
        machine.step(-step)
    machine.step(step)
    clock.now()
    machine.sleep(60)
    assert clock.now() == T0 + 180 + step


def test_a_small_correction_counts_at_once():
    clock = SteadyClock(machine := FakeClock(T0))
    machine.step(-2)
    assert clock.now() == T0 - 2
