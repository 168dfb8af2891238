"""The API of a real server on loopback: the token command, the example client, and schemathesis."""

import re
import runpy
from pathlib import Path

import pytest
from running import Server, command, python, write_bank

CLIENT = Path(__file__).parents[2] / "examples" / "client.py"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


def new_token(data):
    status, out, err = command("token", "--data", data)
    assert (status, err) == (0, "") and re.fullmatch(r"tct_\w{48}\n", out)
    return out.strip()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The token is made before any server has run."""
    folder = tmp_path_factory.mktemp("api")
    token = new_token(folder / "data")
    with Server(folder / "data", "serve", write_bank(folder / "bank.csv"), "--length", 5) as server:
        yield server, f"http://127.0.0.1:{server.port}", token
        assert server.err == ""


def test_the_example_ranks_its_models_with_a_token_made_while_serving(served):
    server, address, _ = served
    status, out, err = python("-I", "-S", CLIENT, address, env={"TAILORCAT_TOKEN": new_token(server.data)})
    assert (status, err) == (0, "")
    abilities = runpy.run_path(CLIENT)["MODELS"]
    assert [line.split()[0] for line in out.splitlines()[1:]] == sorted(abilities, key=abilities.get, reverse=True)
    assert "Bearer TOKEN" in python("-I", "-S", CLIENT, address, env={"TAILORCAT_TOKEN": "wrong"})[2]


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(served, tmp_path):
    server, address, token = served
    server.pupil()
    how = "--seed", 1, "--max-examples", 4, "--phases", "examples,fuzzing", "--checks", CHECKS, "--max-redirects", 0
    schema, header = f"{address}/api/v1/openapi.json", f"Authorization: Bearer {token}"
    (tmp_path / "schemathesis.toml").write_text("[parameters]\ntest_id = 1\nbank_id = 1\nattempt_id = 1\n")
    status, out, err = python("-m", "schemathesis.cli", "run", schema, "-H", header, *how, cwd=tmp_path)
    assert status == 0 and re.search(r"Selected: (\d+)/\1\s+Tested: \1", out), out + err
