"""Trains and measures wellkept/inference/task_map.py."""
