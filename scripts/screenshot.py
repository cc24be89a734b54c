"""Take the README's picture of the dashboard, on the demo's memories.

uv run python scripts/screenshot.py docs/dashboard.png
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from wellkept import Memory
from wellkept.cli.demo_project import project_tour

with tempfile.TemporaryDirectory() as folder:
    with Memory(folder) as memory:
        list(project_tour(memory, Path(folder)))
    command = [sys.executable, "-m", "wellkept", "ui", "--no-browser", "--port", "0", "--data-dir", folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(re.search(r"http\S+", server.stderr.readline())[0] + "&page=ask&project=bookshop")
            page.get_by_label("Question").fill("Who owns the order-importer?")
            page.keyboard.press("Enter")
            page.get_by_text("Linked to a better result").wait_for()
            page.screenshot(path=sys.argv[1])
        finally:
            server.terminate()
