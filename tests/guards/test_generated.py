"""Generated modules get a finding exactly where the real Terraform fails for some input."""

import pytest

from tests.guards.comparison import VERSIONS, compare
from tests.guards.generator import modules


@pytest.mark.parametrize("version", VERSIONS)
def test_a_seeded_run_agrees(version):
    results = list(compare(modules(120, seed=1), version))
    assert [result for result in results if result.is_missed or result.is_false_alarm] == []
    assert 30 < sum(result.fails for result in results) < 90
