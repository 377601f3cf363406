"""`tfls diff` against Terraform's apply and plan. `python -m tests.differential.refactorings` runs 1,000 changes."""

import pytest

from tests.differential.refactorings import outcomes


@pytest.mark.parametrize("first", range(0, 100, 20))
def test_it_gives_the_actions_of_terraform(tmp_path, first):
    real, ours = outcomes(tmp_path, range(first, first + 20))
    assert {"create", "delete", "no-op"} <= {action for action, *_ in real}
    assert ours == real
