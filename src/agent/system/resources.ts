import type { ResourceFile } from "../../protocol/resources.ts";
import type { Download } from "./archives.ts";
import type { Layout } from "./layout.ts";

export async function fetchResource(
  _layout: Layout,
  _unit: string,
  _file: ResourceFile,
  _download: Download,
): Promise<string> {
  return "";
}
