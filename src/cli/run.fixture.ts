/** For tests: runs command lines in this process, against a stand-in controller "dev" that has the model "shop". */
import { join } from "node:path";
import { Readable } from "node:stream";
import { onTestFinished, vi } from "vitest";
import { ClientFiles } from "../client/files.ts";
import { type Received, standIn, temporaryFolder } from "../client/stand-in.fixture.ts";
import { run } from "./run.ts";

export const changed = { changes: ["changed"], warnings: [] };
export const shop = {
  uuid: "u",
  name: "shop",
  owner: "admin",
  life: "alive",
  isController: false,
  applications: [{ name: "web", units: 2 }],
  machines: [{ id: "0", instance: "box-0" }],
  persistentStorage: [],
};

interface Cli {
  grigri(line: string, input?: string): Promise<{ code: number; stdout: string; stderr: string }>;
  /** The parameters of each call of that name. */
  sent(name: string): unknown[];
  readonly files: ClientFiles;
  readonly received: Received[];
}

const grigri: Cli["grigri"] = async (line, input = "") => {
  const written = { stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text, done: unknown) => {
      written[name] += text;
      if (typeof done === "function") done();
      return true;
    }),
  );
  const stdin = vi.spyOn(process, "stdin", "get");
  stdin.mockReturnValue(Readable.from([Buffer.from(input)]) as typeof process.stdin);
  const code = await run(line.split(" "));
  for (const spy of [...spies, stdin]) spy.mockRestore();
  return { code, ...written };
};

/** Each answer is a result, the text of a stream, or a function from the parameters to `{result}` or `{error}`. */
export async function cli(answers: Record<string, unknown> = {}): Promise<Cli> {
  const { record, received } = await standIn(({ name, body }, response) => {
    const answer = answers[name] ?? changed;
    if (typeof answer === "string") response.end(`${answer}{"end":true}\n`);
    else response.end(JSON.stringify(typeof answer === "function" ? answer(JSON.parse(body)) : { result: answer }));
  });
  const files = new ClientFiles(temporaryFolder());
  files.saveController("dev", record);
  files.updateModels("dev", [shop]);
  files.select("dev", "admin/shop");
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("GRIGRI_DATA", files.folder);
  vi.stubEnv("LXD_SOCKET", join(files.folder, "lxd.socket"));
  for (const name of ["JUJU_MODEL", "JUJU_CONTROLLER", "GRIGRI_MODEL", "GRIGRI_CONTROLLER"]) vi.stubEnv(name, "");
  const sent = (name: string): unknown[] =>
    received.filter((each) => each.name === name).map(({ body }) => JSON.parse(body));
  return { grigri, sent, files, received };
}
