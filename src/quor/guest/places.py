"""The paths inside a sandbox, the same for every backend."""

WORKSPACE = "/workspace"
HOME = "/home/quor"
VENV = f"{HOME}/.venv"
TOOLKIT = "/opt/toolkit"
