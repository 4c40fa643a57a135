import { formatDuration } from "../../base/duration.ts";
import { describeError } from "../../base/errors.ts";
import { Connection } from "../../client/connection.ts";
import { openRelay } from "../../client/dashboard-relay.ts";
import { addressOf, certificateOf, dial } from "../../client/dial.ts";
import { loadClientState } from "../../client/snapshot.ts";
import type { ControllerRecord } from "../../client/state.ts";
import { chooseController, chooseModel, splitModelName } from "../../client/target.ts";
import { dashboardLimits, dashboardRoutes } from "../../protocol/dashboard-wire.ts";
import { hasDesktop, openInBrowser } from "../browser.ts";
import { defineCommand, globalFlags } from "../command.ts";
import { optionalToggle, refuseTogether, toggle, usageError, whole } from "../flags.ts";
import { connectTo, modelFlag } from "../session.ts";
import { note, print, warn } from "../terminal.ts";

const linkLife = `The link works once, within ${formatDuration(dashboardLimits.linkMs)}.`;

export const command = defineCommand({
  summary: "Open the dashboard in a browser, logged in by a one-time link.",
  details:
    "It relays a loopback port to the controller, so the browser shows no certificate warning. It runs until you " +
    "press Ctrl-C, which ends the browser's session. Enter prints another link.",
  flags: {
    ...modelFlag,
    browser: optionalToggle("Open a browser; by default, if there is a desktop or BROWSER is set"),
    "hide-credential": toggle("Print the address without the link's token"),
    port: whole("The loopback port; by default any that is free", 1, 65_535),
    direct: toggle("Print a link to the controller's own port, and exit; the browser must trust its certificate"),
    "no-browser-login": globalFlags["no-browser-login"],
  },
  examples: ["", "-m shop --browser=false", "--direct"],
  async run(_, flags) {
    refuseTogether(flags, ["direct", "browser"], ["direct", "port"], ["direct", "hide-credential"]);
    refuseTogether(flags, ["browser", "no-browser-login"]);
    const opens = flags.browser ?? (!flags.direct && !flags["no-browser-login"] && hasDesktop());
    const hides = flags["hide-credential"];
    if (hides && !opens) throw usageError("with --hide-credential and no browser to open, nothing could log in");

    const state = await loadClientState();
    const target = chooseController(state, splitModelName(flags.model ?? "").controller);
    const { controller } = target;
    const connection = connectTo(target);
    // The page can do without a model, or with a current one that has gone, but not with a slip in a named one.
    const look = async () => connection.call("show-model", { model: chooseModel(state, flags.model).model });
    const model = await look().catch((error) => {
      if (error.code !== "not-found" || splitModelName(flags.model ?? "").model) throw error;
    });
    const record = async (): Promise<ControllerRecord> =>
      (await loadClientState()).controller(controller) ?? target.record;
    const visits: string[] = [];
    const newLink = async (origin: string): Promise<string> => {
      const { visit, token } = await connectTo({ controller, record: await record() }).call("open-dashboard", {});
      visits.push(visit);
      return `${origin}${dashboardRoutes.page}#/${model?.uuid ?? ""}?login=${token}`;
    };

    if (flags.direct) {
      const link = await newLink("");
      const socket = await dial(await record(), controller, 5000);
      socket.destroy();
      await print(`https://${addressOf(socket)}${link}\n`);
      const fingerprint = certificateOf(socket)?.fingerprint256;
      return note(`${linkLife} If the browser warns, go on only if the certificate's SHA-256 is\n${fingerprint}`);
    }

    const relay = await openRelay({ controller, record }, flags.port);
    const stopped = new Promise((resolve) => {
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
    });
    const invite = async (open: boolean): Promise<void> => {
      const link = await newLink(relay.origin);
      if (open) {
        const remove = openInBrowser(link);
        setTimeout(remove, dashboardLimits.linkMs).unref();
        process.once("exit", remove);
      }
      await print(`${hides ? relay.origin + dashboardRoutes.page : link}\n`);
    };
    try {
      await invite(opens);
      note(`${linkLife} ${process.stdin.isTTY ? "Press Enter for another, or" : "Press"} Ctrl-C to stop.`);
      if (process.stdin.isTTY)
        process.stdin.on("data", () => invite(hides).catch((error) => warn(describeError(error))));
      await stopped;
      // Whatever listens on this port next could ask the browser for its token. A stopped controller stays stopped.
      await new Connection(await record(), controller)
        .call("close-dashboard", { visits: visits.slice(-100) })
        .catch((error) =>
          warn(`cannot end the browser's session, which lasts until it expires: ${describeError(error)}`),
        );
    } finally {
      relay.close();
      process.stdin.pause();
    }
  },
});
