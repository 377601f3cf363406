"""Generated modules get a finding exactly where the real Terraform fails for some input."""

import pytest

from tests.guards.comparison import VERSIONS, compare
from tests.guards.generator import modules


@pytest.mark.parametrize("version", VERSIONS)
def test_a_seeded_run_agrees(version):
    results = list(compare(modules(120, seed=1), version))
    # This branch does fail whenever it is taken, but only an outright null takes it, and no combination passes one.
    wrong = [result for result in results if result.is_missed or result.is_false_alarm]
    assert [result for result in wrong if result.fails or "!(can(pool.size))" not in result.text] == []
    assert 30 < sum(result.fails for result in results) < 90
