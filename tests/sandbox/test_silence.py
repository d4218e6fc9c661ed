async def test_silence_is_not_a_hang(sandbox):
    result = await sandbox.run("sleep 150; echo awake", timeout=200)
    assert (result.status, result.text, result.limit) == (0, "awake\n", None)
