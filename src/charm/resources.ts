import { GrigriError } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import type { CharmDefinition, ResourceSpec } from "./definition.ts";
import { quote } from "./findings.ts";

/** Refuses a resource that the charm does not declare, or that is not a file. */
export function findFileResource(charm: CharmDefinition, name: string): ResourceSpec {
  const resource = charm.resources.find((each) => each.name === name);
  if (resource?.type === "file") return resource;
  if (resource) {
    throw new GrigriError("unsupported", `resource ${quote(name)} is an OCI image, which only Kubernetes can use`, {
      hint: "leave it out",
    });
  }
  const names = charm.resources.map((each) => each.name);
  throw new GrigriError("not-found", `charm "${charm.name}" has no resource ${quote(name)}`, {
    hint: suggest(name, names) ?? "it declares none",
  });
}
