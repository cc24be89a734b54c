import os
import shutil
import uuid

import pytest
from helpers import CLIENTS_VARIABLES, home_variables
from postgres_server import BACKENDS, Postgres

from wellkept import Memory
from wellkept.memory.core.engine import lazy_embedder, lazy_judge
from wellkept.models.settings import load_settings


@pytest.fixture(scope="session", autouse=True)
def real_models(tmp_path_factory):
    """Fetch the models once, and keep every test away from the settings and the store of whoever runs it."""
    settings = load_settings()
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(("WELLKEPT_", "AGENT_MEMORY_", "CLAUDE_", "CODEX_"))
                or name in CLIENTS_VARIABLES
            ):
                patch.delenv(name)
        patch.setenv("WELLKEPT_MODEL_DIR", str(settings.model_dir))
        patch.setenv("WELLKEPT_DIR", str(tmp_path_factory.mktemp("default-store")))
        patch.setenv("WELLKEPT_TIMEZONE", "UTC")
        patch.chdir(
            tmp_path_factory.mktemp("no-project")
        )  # Or this repository would be the commands' project.
        for model in (lazy_embedder(settings, "default"), lazy_judge(settings)):
            if not model.files.present():
                model.files.download()
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session", params=BACKENDS)
def shared(request, real_models, tmp_path_factory):
    """Every test that uses it, or `memory`, runs on both databases."""
    url = request.getfixturevalue("postgres").empty_database() if request.param == "postgres" else None
    with Memory(tmp_path_factory.mktemp("shared-store"), database_url=url) as memory:
        yield memory


@pytest.fixture(params=BACKENDS)
def backend(request, folder, monkeypatch):
    """An empty store of each kind, which every process that the test starts will use."""
    if request.param == "postgres":
        monkeypatch.setenv("WELLKEPT_DATABASE_URL", request.getfixturevalue("postgres").empty_database())


@pytest.fixture
def memory(shared):
    """An empty workspace in a store whose models are already loaded."""
    return shared.in_workspace(uuid.uuid4().hex)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty store folder, which every process that the test starts will use."""
    monkeypatch.setenv("WELLKEPT_DIR", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture
def home(tmp_path, monkeypatch, folder):
    """An empty home folder with an awkward name, for the clients' files."""
    (home := tmp_path / "Zoë's home").mkdir()
    for name, value in home_variables(home).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("WELLKEPT_MODEL_DIR", str(tmp_path / "no-models"))
    monkeypatch.setenv("WELLKEPT_OFFLINE", "1")


@pytest.fixture
def embedder_only(tmp_path, monkeypatch):
    """For tests that have no use for the judge, which is slow to check and to load."""
    settings = load_settings()
    source = lazy_embedder(settings).files.folder
    shutil.copytree(source, tmp_path / "models" / source.relative_to(settings.model_dir))
    monkeypatch.setenv("WELLKEPT_MODEL_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("WELLKEPT_OFFLINE", "1")
