"""Takes the place of ops' own conftest, which needs charmcraft and uv. It also serves test_charms.py."""

import jubilant
import pytest
from pack import JUDGES, pack


@pytest.fixture(scope="module")
def juju():
    with jubilant.temp_model() as juju:
        juju.wait_timeout = 120
        yield juju


def builder(name):
    @pytest.fixture(scope="session")
    def build(tmp_path_factory):
        output = tmp_path_factory.mktemp(name) / f"{name}.charm"
        return lambda: pack(JUDGES / "ops-3.8/test/charms" / name, output, "ops-3.8")

    return build


build_hookcmds_charm = builder("test_hookcmds")
build_relation_charm = builder("test_relation")
build_secrets_charm = builder("test_secrets")
