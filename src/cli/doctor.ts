/** `doctor` on a controller: its own report, what only a client can see, and the file for a bug report. */
import { asGrigriError, describeError, GrigriError, hasCode } from "../base/errors.ts";
import {
  certificateTopic,
  clockFindings,
  diskTopic,
  type Finding,
  isFault,
  type Topic,
  topicNames,
  verdictOn,
} from "../base/health.ts";
import { count } from "../base/names.ts";
import { passwordsIn, redact } from "../base/redaction.ts";
import { grigriVersion } from "../base/version.ts";
import { loadClientState } from "../client/snapshot.ts";
import { type ControllerTarget, chooseController } from "../client/target.ts";
import type { CheckUp, Section } from "../protocol/health.ts";
import { emit, emitDocument } from "./output.ts";
import { checkUp } from "./render/diagnosis.ts";
import { printable } from "./render/text.ts";
import { connectTo } from "./session.ts";
import { note } from "./terminal.ts";

type Wish = Readonly<{ format: "tabular" | "json" | "yaml"; output: string | undefined; report: string | undefined }>;
type Examined = Readonly<{ result: CheckUp; sections: readonly Section[]; failure?: GrigriError }>;

export async function checkController(named: string | undefined, { format, output, report }: Wish): Promise<void> {
  const target = chooseController(await loadClientState(), named);
  const examined = await ask(target, report !== undefined).catch((error) => {
    if (hasCode(error, "unauthorized", "forbidden")) throw error;
    return examineFromOutside(target, asGrigriError(error));
  });
  const { result, failure } = examined;
  await (format === "tabular" ? emit(checkUp(result), output) : emitDocument(result, { format, output }));
  if (report !== undefined) {
    await emit(reportText(target, examined), report);
    note(`Wrote ${report}. The secrets that grigri knows are hidden; read it for others before you share it.`);
  }
  const faults = result.findings.filter(isFault).length;
  const message = `controller "${target.controller}" has ${count(faults, "problem")}`;
  if (faults > 0) throw new GrigriError(failure?.code ?? "conflict", message);
}

async function ask(target: ControllerTarget, report: boolean): Promise<Examined> {
  const { now, sections = [], clouds, checks, findings } = await connectTo(target).call("doctor", { report });
  const skew = clockFindings("this client", Date.now() - now);
  const all = [...skew, ...findings];
  const clocks = verdictOn({ name: "clocks", well: "", findings: all.filter(({ kind }) => kind === "clock") });
  const amended = checks.map((check) => (check.name === clocks.name && skew.length > 0 ? clocks : check));
  return { result: { clouds, checks: amended, findings: all }, sections };
}

/** A local controller's folder is here to look at. For a hosted one, the failure already says what its cloud shows. */
async function examineFromOutside(target: ControllerTarget, failure: GrigriError): Promise<Examined> {
  const { controller, record } = target;
  const { expiryOf, inspectFolder } = await import("../host/health.ts");
  const { folderFor } = await import("../admin/folder.ts");
  const { ClientFiles } = await import("../client/files.ts");
  const finding: Finding = {
    kind: "controller",
    subject: `controller "${controller}"`,
    reason: describeError(failure),
    next: failure.hint ?? 'check its host; if it is lost, "grigri restore-backup FILE" builds a new one',
  };
  const topics: Topic[] = [{ name: "controller", well: "", findings: [finding] }];
  const sections: Section[] = [];
  try {
    if (record.type === "local") {
      const folder = inspectFolder(folderFor(new ClientFiles(), controller, "local"));
      topics.push(diskTopic(folder), certificateTopic(folder.certificates, Date.now()));
      sections.push({ title: "The controller's output", lines: folder.output });
    } else {
      const authority = expiryOf("the controller's authority", record.caCert, "check this client's clock");
      topics.push(certificateTopic([authority], Date.now()));
    }
  } catch (error) {
    sections.push({ title: "The controller's files", lines: [describeError(error)] });
  }
  const checks = topicNames.map((name) => {
    const topic = topics.find((each) => each.name === name);
    return topic ? verdictOn(topic) : { name, result: "skipped" as const, message: "needs the controller" };
  });
  return { result: { clouds: [], checks, findings: topics.flatMap(({ findings }) => findings) }, sections, failure };
}

function reportText({ record }: ControllerTarget, { result, sections }: Examined): string {
  const versions = `grigri ${grigriVersion}, Node ${process.version}, ${process.platform} ${process.arch}`;
  const parts = [
    { title: "Checks", lines: [checkUp(result).trimEnd()] },
    { title: "The client's versions", lines: [versions] },
    ...sections,
  ];
  // The controller has only a hash of the password, and knows nothing of this environment's proxies.
  const secrets = [record.password, ...Object.values(process.env).flatMap((value = "") => passwordsIn(value))];
  const bodies = redact(
    parts.map(({ lines }) => lines.join("\n")),
    secrets,
  );
  const text = parts.map(({ title }, at) => `\n== ${title} ==\n${bodies[at] || "(empty)"}\n`).join("");
  return printable(`grigri doctor report, format 1, ${new Date().toISOString()}\n${text}`);
}
