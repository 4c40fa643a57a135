/** As much of cloud-init as grigri's user data uses. Anything more is refused, so that no test passes by its neglect. */
import { parse } from "yaml";

/** The shell script to run at every boot. */
export function bootCommands(userData: string): string {
  if (userData === "") return "";
  if (!userData.startsWith("#cloud-config\n")) throw new Error("the user data is not a #cloud-config");
  const { bootcmd = [], ...others } = parse(userData) ?? {};
  const unknown = Object.keys(others);
  if (unknown.length > 0) throw new Error(`the stand-in for cloud-init does not know ${unknown.join(", ")}`);
  if (bootcmd.some((command: unknown) => typeof command !== "string")) throw new Error("a bootcmd is not a string");
  return `${bootcmd.join("\n")}\n`;
}
