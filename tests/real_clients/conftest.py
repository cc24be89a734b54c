import os

import pytest

from real_clients.machine import INSTALLED, Machine


@pytest.fixture
def machine(tmp_path):
    if not INSTALLED:
        give_up = pytest.fail if os.environ.get("CI_HAS_EVERYTHING") else pytest.skip
        give_up("needs the pinned clients in REAL_CLIENTS, and Linux's namespaces; .ci/run installs them")
    with Machine(tmp_path) as machine:
        yield machine
