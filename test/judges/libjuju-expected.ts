/** What each of python-libjuju's integration tests should do. Names are written without their `test_`. */
import type { Exception, Suite } from "./expected.ts";

function all(exception: Exception, names: string): Record<string, Exception> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`test_${name}`, exception]));
}

const store = (names: string): object => all({ outcome: "not run", reason: "it needs the store" }, names);
const skipped = (names: string): object => all({ outcome: "skipped", reason: "the test skips itself" }, names);

function suite(name: string, tests: number, exceptions: object[] = [], elsewhere: Suite["elsewhere"] = {}): Suite {
  return { judge: "libjuju", file: `test_${name}.py`, tests, exceptions: Object.assign({}, ...exceptions), elsewhere };
}

export const libjujuSuites: readonly Suite[] = [
  suite(
    "model",
    68,
    [
      store(`deploy_local_bundle_dir deploy_local_bundle_file deploy_by_revision deploy_by_revision_validate_flags
        deploy_local_bundle_include_file deploy_local_bundle_include_base64 deploy_bundle_with_pinned_charm_revision
        deploy_bundle_with_storage_constraint deploy_charm_assumes deploy_bundle deploy_local_bundle_with_overlay_multi
        deploy_bundle_with_overlay_as_argument deploy_bundle_with_multi_overlay_as_argument
        deploy_bundle_with_multiple_overlays_with_include_files deploy_from_ch_channel_revision_success
        deploy_from_ch_with_series deploy_from_ch_with_invalid_series deploy_with_base relate
        wait_for_idle_without_units wait_for_idle_with_not_enough_units wait_for_idle_more_units_than_needed
        destroy_units application_annotations unit_annotations add_and_list_storage storage_pools_on_lxd`),
      skipped(`deploy_invalid_bundle deploy_trusted_bundle store_resources_charm store_resources_bundle
        store_resources_bundle_revs wait_for_idle_with_enough_units wait_for_idle_with_exact_units
        wait_for_idle_with_exact_units_scale_down wait_for_idle_with_exact_units_scale_down_zero backups
        connect_current add_storage model_attach_storage_at_deploy detach_storage`),
      all(
        { outcome: "not run", reason: "it boots an image from Ubuntu's public server, on the host's own LXD" },
        "add_manual_machine_ssh add_manual_machine_ssh_root",
      ),
    ],
    {
      jammy: [
        "test_deploy_bundle_local_resource_relative_path",
        "test_local_file_resource_charm",
        "test_attach_resource",
      ],
      maas: ["test_add_machine"],
    },
  ),
  suite("machine", 2, [skipped("status")], { maas: ["test_machine_ssh"] }),
  suite(
    "application",
    23,
    [
      store(`action get_set_config deploy_charmhub_charm upgrade_local_charm refresh_with_resource_argument
        upgrade_charm_resource_same_rev_no_update refresh_charmhub_to_local local_refresh refresh_revision trusted
        app_destroy app_remove_wait_flag app_remove_timeout app_charm_name app_relation_destroy_block_until_done`),
      skipped(`status_is_not_unset status add_units upgrade_charm_switch_channel upgrade_charm_revision
        upgrade_charm_switch upgrade_charm_resource`),
    ],
    { jammy: ["test_upgrade_local_charm_resource"] },
  ),
  suite("unit", 10, [
    store("block_coroutine unit_public_address run scp ssh unit_introspect subordinate_units destroy_unit"),
    skipped("run_action"),
  ]),
  suite("secrets", 6, [store("grant_secret")], { jammy: ["test_list_secrets"] }),
  suite("controller", 13, [
    store("secrets_backend_lifecycle"),
    all({ outcome: "not run", reason: "it adds a Kubernetes cloud" }, "add_remove_cloud"),
  ]),
  suite("connection", 6, [skipped("full_status redirect")]),
  suite("errors", 3),
  suite("client", 1),
  suite("juju", 1),
  suite("charmhub", 9, [
    store("info info_with_channel info_not_found subordinate_false_field_exists list_resources"),
    skipped("find find_bundles find_all subordinate_charm_zero_units"),
  ]),
  suite("crossmodel", 5, [
    all({ outcome: "not run", reason: "it needs the store and a relation across models" }, "relate_with_offer"),
    skipped("offer consume remove_saas add_bundle"),
  ]),
  suite("expose", 1, [skipped("expose_unexpose")]),
  suite("macaroon_auth", 4, [
    skipped("macaroon_auth_serial macaroon_auth macaroon_auth_with_bad_key macaroon_auth_with_unauthorized_user"),
  ]),
];
