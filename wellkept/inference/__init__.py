"""The local models: finding, fetching and running them."""

import os

# Both libraries report usage unless told not to, and read these once, when they are first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
