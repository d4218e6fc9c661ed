"""Runs before the other containers: folders that Kubernetes made for their mounts would belong to root."""

import json
import os
import subprocess
import sys


def main(blank_status: int, whole: bool, home: str, files: dict[str, str]) -> None:
    for name, content in files.items():
        with open(f"/made/{name}", "w") as file:
            file.write(content)
    os.chdir("/volume")
    if whole and not os.path.isdir("workspace"):
        sys.exit(blank_status)
    if not os.path.exists(f"home-{home}"):  # a new name asks for an empty home
        if old := [name for name in os.listdir() if name.startswith("home")]:
            subprocess.run(["chmod", "-R", "u+rwX", *old], check=True)
            subprocess.run(["rm", "-rf", *old], check=True)
        open(f"home-{home}", "w").close()
    for name in ("workspace", "home"):
        os.makedirs(name, exist_ok=True)
        os.chmod(name, 0o755)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
