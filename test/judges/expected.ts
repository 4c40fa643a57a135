/** What each outside test should do. A test that is not an exception must pass. */
import { libjujuSuites } from "./libjuju-expected.ts";

export interface Exception {
  /** One that needs Kubernetes or the store is not run. */
  readonly outcome: "failed" | "skipped" | "not run";
  readonly reason: string;
}

/** A `local` controller that takes its host for that release of Ubuntu, or one on the simulated MAAS. */
export type Venue = "focal" | "jammy" | "maas";

export interface Suite {
  readonly judge: "ops" | "jubilant" | "charms" | "libjuju";
  readonly file: string;
  /** With each case of a parametrised test, so that one which goes missing is noticed. */
  readonly tests: number;
  readonly exceptions?: Readonly<Record<string, Exception>>;
  /** Those of python-libjuju's tests that do not run at `focal`. */
  readonly elsewhere?: Readonly<Partial<Record<Venue, readonly string[]>>>;
}

const kubernetes: Exception = { outcome: "not run", reason: "it needs a Kubernetes model" };
const offers: Exception = { outcome: "failed", reason: "there are no offers" };

/** The slowest first, as several run at once. */
export const suites: readonly Suite[] = [
  ...libjujuSuites,
  { judge: "ops", file: "test_hookcmds.py", tests: 36 },
  { judge: "ops", file: "test_secrets.py", tests: 16 },
  { judge: "charms", file: "test_charms.py", tests: 6 },
  { judge: "ops", file: "test_relation.py", tests: 1 },
  {
    judge: "jubilant",
    file: "test_execution.py",
    tests: 16,
    exceptions: {
      test_exec_error_machine_on_k8s: kubernetes,
      test_ssh: kubernetes,
      test_scp: kubernetes,
      test_cli_input: kubernetes,
    },
  },
  { judge: "jubilant", file: "test_machine.py", tests: 6 },
  {
    judge: "jubilant",
    file: "test_deployment.py",
    tests: 7,
    exceptions: {
      test_deploy: kubernetes,
      test_add_and_remove_unit: kubernetes,
      test_deploy_with_resources: kubernetes,
    },
  },
  { judge: "jubilant", file: "test_relations.py", tests: 2 },
  { judge: "jubilant", file: "test_config.py", tests: 3 },
  { judge: "jubilant", file: "test_cross_model.py", tests: 1, exceptions: { test_offer_and_consume: offers } },
  { judge: "jubilant", file: "test_secrets.py", tests: 4 },
  { judge: "jubilant", file: "test_model.py", tests: 2 },
  { judge: "jubilant", file: "test_cloud.py", tests: 2 },
  { judge: "jubilant", file: "test_credentials.py", tests: 1 },
];
