"""`wellkept models` and `wellkept reindex`."""

from cyclopts import App

from wellkept.cli.common import DEFAULTS, Options, progress_bar
from wellkept.memory.facade import Memory
from wellkept.models.settings import load_settings

app = App(name="models", help="Manage the local models.")


@app.command
def download(*, embedder: str | None = None) -> None:
    """Fetch the embedder and the judge ahead of use, and replace any damaged file.

    Args:
        embedder: Default: WELLKEPT_EMBEDDER, else `default`.
    """
    for name, folder in Memory.download_models(load_settings(), embedder).items():
        print(f"{name} is in {folder}")


def reindex(*, embedder: str | None = None, options: Options = DEFAULTS) -> None:
    """Embed the whole store, with another embedder if one is named. Run it again to resume.

    Args:
        embedder: default, multilingual, a hub repository with an ONNX export, or a folder.
    """
    with options.open() as memory, progress_bar("Indexing", quiet=options.json) as advance:
        memory.reindex(embedder, advance)
        name = memory.status().models["embedder"]["name"]
    options.show({"embedder": name}, [f"Every passage is embedded by {name}."])
