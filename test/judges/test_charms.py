"""Our checks of charms and libraries that are not ours. The tests share a model, and run in order."""

import json
import pathlib

import jubilant
import pack as packing
import pytest

HERE = pathlib.Path(packing.__file__).parent


@pytest.fixture
def pack(tmp_path):
    return lambda source, *libraries: packing.pack(packing.JUDGES / source, tmp_path / "packed.charm", *libraries)


def settled(juju, state, *apps):
    return juju.wait(
        lambda status: state(status, *apps) and jubilant.all_agents_idle(status, *apps),
        error=lambda status: jubilant.any_error(status, *apps),
        successes=1,
    )


def test_ops_2_20_smoke(juju, pack):
    juju.deploy(pack("ops-2.20/test/charms/test_smoke", "ops-2.20"))
    settled(juju, jubilant.all_active, "smoke")


def test_s3_integrator_on_ops_2_20(juju, pack):
    juju.deploy(pack("s3-integrator", "ops-2.20"), to="0", config={"bucket": "backups"})
    juju.deploy("any-charm", "consumer", to="0")
    settled(juju, jubilant.all_blocked, "s3-integrator")
    juju.run("s3-integrator/leader", "sync-s3-credentials", {"access-key": "key", "secret-key": "hunter2"})
    juju.integrate("s3-integrator", "consumer")
    settled(juju, jubilant.all_active, "s3-integrator", "consumer")
    juju.exec('relation-set -r "$(relation-ids require-s3)" --app bucket=asked', unit="consumer/0")
    settled(juju, jubilant.all_active, "s3-integrator", "consumer")
    (seen,) = json.loads(juju.run("consumer/0", "get-relation-data").results["relation-data"])
    assert seen["application_data"]["s3-integrator"].items() >= {"bucket": "backups", "secret-key": "hunter2"}.items()


def test_data_integrator_on_ops_2_20(juju, pack):
    juju.deploy(pack("data-integrator", "ops-2.20"), to="0", config={"database-name": "shop"})
    juju.integrate("data-integrator:postgresql", "consumer")
    juju.wait(jubilant.all_agents_idle, successes=1)
    # What a database's charm does: the login travels in a secret that is granted to the relation.
    provide = """id=$(relation-ids provide-postgresql-client)
        uri=$(secret-add username=shop password=hunter2)
        secret-grant "$uri" -r "$id"
        relation-set -r "$id" --app secret-user="$uri" database=shop endpoints=db:5432"""
    juju.exec(provide, unit="consumer/0")
    settled(juju, jubilant.all_active, "data-integrator")
    login = juju.run("data-integrator/0", "get-credentials").results["postgresql"]
    assert login.items() >= {"username": "shop", "password": "hunter2", "endpoints": "db:5432"}.items()


def test_charmhelpers(juju, pack):
    juju.deploy(pack(HERE / "charms/classic", "charmhelpers"), to="0")
    settled(juju, jubilant.all_active, "classic")
    juju.add_unit("classic")
    juju.config("classic", {"word": "goodbye"})
    app = settled(juju, jubilant.all_active, "classic").apps["classic"]
    seen = json.loads(juju.run("classic/0", "report").results["seen"])
    (peer,) = seen.pop("peers")
    assert (peer["name"], peer["lines"], "unset" in peer) == ("classic/1", "one\ntwo: 2\n", False)
    assert app.version == "1.30"
    assert seen == {
        "previous": "hello",
        "leader": True,
        "founder": "classic/0",
        "ports": ["8080/tcp", "9000-9010/udp"],
        "status": ["active", "goodbye"],
        "expected": ["classic/1"],
        "addresses": [app.units["classic/0"].public_address] * 2,
        "modern": True,
    }


def test_flask_master_on_its_own_charmhelpers(juju):
    juju.deploy(packing.JUDGES / "flask-master", to="0", force=True)
    juju.deploy(HERE / "charms/reader", to="0")
    juju.integrate("flask-master", "reader")
    juju.config("flask-master", {"motd": "good morning"})
    juju.wait(lambda status: status.apps["reader"].app_status.message == "good morning", successes=1)


def test_tiny_bash(juju):
    juju.deploy(packing.JUDGES / "tiny-bash", to="0", force=True)
    assert settled(juju, jubilant.all_active, "tiny-bash").apps["tiny-bash"].app_status.message == "Started."
