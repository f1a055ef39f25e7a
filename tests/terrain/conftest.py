import json

import pytest


@pytest.fixture
def findings(cli):
    """What `validate` finds in a path."""

    def run(path, *flags):
        result = cli("validate", path, "--format", "json", *flags)
        assert result.exit_code in (0, 1), result.output
        return json.loads(result.stdout)["findings"]

    return run


@pytest.fixture
def write(tmp_path):
    def run(content, name="world.terrain.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return run
