from types import SimpleNamespace

import pytest

from mlgo.__main__ import run


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a verb in this process, which spares importing scikit-learn each time."""
    monkeypatch.delenv("MLGO_FILE", raising=False)

    def call(*words, status=0):
        try:
            returned = run(list(map(str, words)))
        except SystemExit as exit:
            returned = exit.code
        out, err = capsys.readouterr()
        assert returned == status, err
        return SimpleNamespace(out=out, err=err)

    return call
