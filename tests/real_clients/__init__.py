"""The makers' own clients, run against a scripted model. `Machine` in machine.py is the way in."""
