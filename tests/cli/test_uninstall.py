from helpers import run


def test_it_undoes_every_client_and_deletes_the_store_only_if_asked(home, folder):
    for client in ("claude-code", "opencode", "copilot-cli"):
        run("install", client, "--hooks")
    run("personal", "record", "I live in Ghent.")
    (folder / "mine.txt").write_text("Not Wellkept's.")

    said = run("uninstall").stdout

    left = [path for path in home.rglob("*.js*") if "backup" not in path.name]
    assert left and not [path for path in left if "wellkept" in path.read_text("utf-8")]
    assert f"The store is in {folder}" in said and "The models are in" in said
    assert run("uninstall", "--delete-store").returncode == 1 and (folder / "wellkept.db").exists()
    assert run("uninstall", "--delete-store", "--yes").returncode == 0
    assert [path.name for path in folder.iterdir()] == ["mine.txt"]
