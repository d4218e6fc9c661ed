"""Node and the npm packages that come with every sandbox."""

from quor.sandbox import Sandbox, View


async def test_any_folder_has_the_packages_and_can_install_its_own(sandbox):
    result = await sandbox.run("""
        set -e
        command -v node npm npx
        mkdir -p deep/down own && cd deep/down
        echo 'import Papa from "papaparse"; console.log(Papa.parse("1,2").data[0][1])' > read.mjs
        node read.mjs
        echo '<script type=module>import "react"</script>' > index.html
        echo 'export default {build: {outDir: "built"}}' > vite.config.mjs
        npx vite build --logLevel error && ls | xargs

        cd ../../own
        echo '{"name": "papaparse", "version": "0.0.1", "bin": {"own": "index.js"}}' > package.json
        printf '#!/usr/bin/env node\\nconsole.log("my own")' > index.js
        cd ../deep/down
        npm install --silent --offline ../../own && node -e 'require("papaparse")'
        npm install --silent --offline --global ../../own && own
    """)
    assert result.status == 0, result
    assert result.text.splitlines() == [
        *(f"/opt/toolkit/bin/{name}" for name in ("node", "npm", "npx")),
        "2",
        "built index.html read.mjs vite.config.mjs",
        "my own",
        "my own",
    ]


async def test_a_hidden_program_of_the_toolkit_is_hidden_under_every_name():
    async with Sandbox(view=View(hidden_programs=("npm",))) as sandbox:
        assert (await sandbox.run("node -p 42")).text == "42\n"
        for command in ("/opt/toolkit/bin/npm", "$(realpath /opt/toolkit/bin/npm)"):
            assert b"Permission denied" in (await sandbox.run(f"{command} --version")).stderr
