/** The views of a model, and the keys that lead to them. */
import type { ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { viewHref } from "../data/route.ts";
import type { IconName } from "../parts/icon.tsx";
import { Firewall } from "./firewall.tsx";
import { History } from "./history.tsx";
import { Log } from "./log.tsx";
import { Overview } from "./overview.tsx";
import type { Scope } from "./scope.ts";
import { Applications, Machines, Units } from "./tables.tsx";

type Entry = Readonly<{ path: string; title: string; icon: IconName; View: ComponentType<Scope> }>;

const overview: Entry = { path: "", title: "Overview", icon: "overview", View: Overview };

export const views: readonly Entry[] = [
  overview,
  { path: "applications", title: "Applications", icon: "applications", View: Applications },
  { path: "units", title: "Units", icon: "units", View: Units },
  { path: "machines", title: "Machines", icon: "machines", View: Machines },
  { path: "history", title: "History", icon: "history", View: History },
  { path: "firewall", title: "Firewall", icon: "firewall", View: Firewall },
  { path: "log", title: "Log", icon: "log", View: Log },
];

export function viewNamed(path: string): Entry {
  return views.find((view) => view.path === path) ?? overview;
}

/** A digit picks a view, and `/` its filter. */
export function useShortcuts(): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const isTaken = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
      if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
      const view = views[Number(event.key) - 1];
      if (view) location.hash = viewHref(view.path);
      else if (event.key === "/") document.querySelector<HTMLElement>("input[type=search]")?.focus();
      else return;
      event.preventDefault();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
