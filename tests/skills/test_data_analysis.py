import re
from pathlib import Path

from quor.skills import BUILT_IN


async def test_tables_are_read_alike_however_saved_or_refused_with_the_cause(skilled):
    cases = Path(__file__).with_name("table_cases.py").read_text()
    result = await skilled.run(["python", "-c", cases, "100"])
    assert result.stdout.decode() == "Done\n", result.stderr.decode()


async def test_the_example_and_the_command(skilled):
    source = Path(__file__).parents[2] / "examples/seattle-weather.csv"
    await skilled.files.write("attachments/seattle-weather.csv", source.read_bytes())
    example = re.search(r"```python\n(.*?)```", (BUILT_IN / "data-analysis/SKILL.md").read_text(), re.S)[1]
    printed = (await skilled.run(["python", "-c", example])).stdout.decode()
    assert "have no match and were kept with blanks (keys 'fog')" in printed
    assert "Wettest of 4 whole years: 2014, with 1,233 mm" in printed

    await skilled.files.write("t.csv", b"Item;Cost\nx;1.234\n")
    result = await skilled.run('python /skills/data-analysis/scripts/table_reader.py t.csv decimal=","')
    assert b"cost (int64): 1,234 to 1,234" in result.stdout
