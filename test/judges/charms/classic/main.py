#!/usr/bin/python3
import json
import os
import sys

sys.path.insert(0, os.path.join(os.environ["CHARM_DIR"], "venv"))
from charmhelpers.core import hookenv, unitdata

hooks = hookenv.Hooks()


@hooks.hook("leader-elected")
def elected():
    hookenv.leader_set(founder=hookenv.local_unit())
    hookenv.application_version_set("1.30")


@hooks.hook("config-changed")
def configured():
    config = hookenv.config()
    if config.changed("word"):
        hookenv.log("the word has changed", hookenv.INFO)
        unitdata.kv().set("previous", config.previous("word"))
        unitdata.kv().flush()
    hookenv.open_port(8080)
    hookenv.open_ports(9000, 9010, "UDP")
    hookenv.status_set("active", config["word"])


@hooks.hook("cluster-relation-joined")
def joined():
    hookenv.relation_set(name=hookenv.local_unit(), lines="one\ntwo: 2\n", unset=None)


@hooks.hook("report")
def report():
    seen = {
        "previous": unitdata.kv().get("previous"),
        "leader": hookenv.is_leader(),
        "founder": hookenv.leader_get("founder"),
        "ports": hookenv.opened_ports(),
        "status": hookenv.status_get(),
        "peers": hookenv.relations_of_type("cluster"),
        "expected": list(hookenv.expected_peer_units()),
        "addresses": [hookenv.unit_private_ip(), hookenv.network_get("cluster")["ingress-addresses"][0]],
        "modern": hookenv.has_juju_version("3.6"),
    }
    hookenv.action_set({"seen": json.dumps(seen)})


hooks.execute(sys.argv)
