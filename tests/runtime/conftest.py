import pytest

import mlgo


@pytest.fixture(scope="session")
def rt():
    return mlgo.Runtime()
