import itertools
import logging

import pytest
from hypothesis import HealthCheck, settings

from tests.projects import Project
from tfls.runtime import prepare_interpreter

prepare_interpreter()
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def cache_of_the_tests(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TFLS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def project(tmp_path):
    """Makes a `Project`, each in a folder of its own."""
    numbers = itertools.count()

    def make(files, version=None):
        folder = tmp_path / f"project{next(numbers)}"
        folder.mkdir()
        return Project(folder, files, version)

    return make


@pytest.fixture(autouse=True)
def no_internal_errors(caplog):
    """tfls logs an internal error and carries on, so without this a test could pass over one."""
    yield
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.ERROR] == []
