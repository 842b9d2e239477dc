import pytest


@pytest.fixture(autouse=True, scope="session")
def no_installed_trees(tmp_path_factory):
    """Hides the trees that the developer has installed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.delenv("MLGO_INSTALLED", raising=False)
        yield
