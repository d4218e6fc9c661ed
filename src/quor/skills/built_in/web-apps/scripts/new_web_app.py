"""Makes a React app in outputs/NAME/, which runs with no install."""

import argparse
import html
import json
import re
import shutil
import sys
from pathlib import Path

TEMPLATE = Path(__file__).parents[1] / "assets/react"
PACKAGES = Path("/node_modules").resolve().parent
OUTPUTS = Path("/workspace/outputs")


def create(name: str, title: str) -> Path:
    app = OUTPUTS / name
    shutil.copytree(TEMPLATE, app, copy_function=shutil.copyfile)
    for file, text in (("index.html", html.escape(title)), ("README.md", title)):
        (app / file).write_text((app / file).read_text().replace("APP_TITLE", text))
    # The sandbox's own list and lock, so that another machine installs the versions that ran here.
    package, lock = (
        json.loads((PACKAGES / f"{file}.json").read_text()) for file in ("package", "package-lock")
    )
    package["name"] = lock["name"] = lock["packages"][""]["name"] = name
    package["scripts"] = {"dev": "vite", "build": "vite build"}
    manifest = {
        "title": title,
        # `npm run dev` would keep a second Node in memory.
        "start": "PATH=node_modules/.bin:$PATH exec vite --host 127.0.0.1 --port $PORT --strictPort",
        "hot": True,
        "build": "npm run build",
        "static": "dist",
    }
    for file, content in (("package", package), ("package-lock", lock), ("quor-app", manifest)):
        (app / f"{file}.json").write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n")
    (app / ".npmrc").write_text("omit-lockfile-registry-resolved=true\n")  # a mirror may be known only here
    (app / ".gitignore").write_text("node_modules/\ndist/\n")
    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the folder's name, such as sales-dashboard")
    parser.add_argument("title", help="what the browser's tab says")
    arguments = parser.parse_args()
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", arguments.name):
        sys.exit("Give a name of lower-case letters, digits and hyphens, such as sales-dashboard.")
    if (OUTPUTS / arguments.name).exists():
        sys.exit(f"outputs/{arguments.name} exists already. Edit it, or choose another name.")
    app = create(arguments.name, arguments.title)
    print(f"Made {app}. Put data in src/data/, and replace src/App.jsx, which shows how the kit is used.")


if __name__ == "__main__":
    main()
