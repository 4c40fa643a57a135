// Rewrites the command reference in docs/cli.md.
import { readFileSync, writeFileSync } from "node:fs";
import { catalogue } from "../src/cli/catalogue.ts";
import { withReference } from "../src/cli/render/reference.ts";
import { packageFile } from "../src/host/installation.ts";

const path = packageFile("docs/cli.md");
writeFileSync(path, await withReference(readFileSync(path, "utf8"), catalogue));
