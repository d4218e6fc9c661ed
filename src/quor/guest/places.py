"""The paths inside a sandbox, the same for every backend."""

WORKSPACE = "/workspace"
HOME = "/home/quor"
VENV = f"{HOME}/.venv"
TOOLKIT = "/opt/toolkit"
SKILLS = "/skills"
LIBRARY = "/library"
PROVIDED = "/run/quor"  # small files that the host writes after the start, such as certificates
PROXY_PORT = 10800
PARTIAL = ".quor-partial-"  # begins the name of a file that is still being written
