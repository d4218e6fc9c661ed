from tests.skills.following import follow, output, refusal

CHECK = "python /skills/skill-writing/scripts/check_skill.py"
SPOIL = """
cd outputs/monthly-rainfall
sed -i 's/^name: .*/name: Monthly Rain/' SKILL.md
echo 'See references/gone.md, attachments/seattle-weather.csv and ana@company.test' >> SKILL.md
printf 'api_key = "made-up-value"\\nif\\n' > scripts/more.py
cp ../../attachments/iowa-electricity.csv data.csv
"""


async def test_the_example_is_well_formed_until_it_is_spoiled(skilled):
    printed = await follow(skilled, "skill-writing/SKILL.md")
    assert "2012-01  173.3" in printed
    assert printed.endswith("monthly-rainfall is well formed. Its files: SKILL.md, scripts/totals.py.\n")

    await output(skilled, SPOIL)
    problems = await refusal(skilled, f"{CHECK} outputs/monthly-rainfall")
    for told in (
        "The name must be the folder's",
        "mentions references/gone.md",
        "names this session's seattle-weather.csv",
        "seems to hold an email address",
        "more.py:1 seems to hold a password",
        "more.py:2 is not valid Python",
        "data.csv is one of the user's attachments",
    ):
        assert told in problems
    assert "made-up-value" not in problems
