"""`wellkept models`."""

from cyclopts import App

from wellkept.memory.engine import model_slots
from wellkept.models.settings import load_settings

app = App(name="models", help="Manage the local models.")


@app.command
def download() -> None:
    """Fetch the embedder and the judge ahead of use, and replace any damaged file."""
    for slot in model_slots(load_settings()):
        slot.files.download(progress=True)
        print(f"{slot.name} is in {slot.files.folder}")
