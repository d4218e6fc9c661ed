from tests.skills.following import follow, output, refusal

CHECK = "python /skills/research/scripts/check_citations.py work/brief.md work/sources"


async def test_the_example_passes_and_each_kind_of_slip_is_caught(skilled):
    assert await follow(skilled, "research/SKILL.md") == "Sources cited: 1. Quotations found in them: 1.\n"
    brief = (await skilled.files.read("work/brief.md")).decode()

    async def change(old, new):
        await skilled.files.write("work/brief.md", brief.replace(old, new).encode())

    for old, new, told in (
        ("six months", "three months", "is not in lease"),
        ("not less than six", "six months … not less than", "is not in lease"),
        (".[^lease]", ".[^deed]", "[^deed] has no saved source"),
        (".[^lease]", ".", "has no citation in its paragraph"),
        ("attachments/lease.pdf", "elsewhere.pdf", "that gives attachments/lease.pdf"),
        ("**Not found:**", "> The tenant pays nothing at all.[^lease]\n\n", "is not in lease"),
    ):
        await change(old, new)
        assert told in await refusal(skilled, CHECK)
    await change(
        '"not less than six months\' written notice"', "“Giving not *less* than … notice” and $9,500"
    )
    printed = await output(skilled, CHECK)
    assert printed.startswith("Check 9500: not in lease.")
    assert printed.endswith("found in them: 1.\n")
