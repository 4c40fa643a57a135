/** A real controller with thousands of simulated machines. The `GRIGRI_BENCH_` variables set the sizes. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { dirname } from "node:path";
import { packageFile } from "../../src/host/installation.ts";
import { type Group, percentile, type Row } from "../row.ts";
import { type Churn, churn as runChurn } from "./churn.ts";
import { type Idle, idle as runIdle } from "./idle.ts";
import { type Life, live } from "./life.ts";
import { blockUnits, unitsPerMachine } from "./models.ts";
import { plot } from "./plot.ts";

function size(variable: string, usual: number, step = 1): number {
  const value = Number(process.env[variable] ?? usual);
  if (value > 0 && value % step === 0) return value;
  console.error(`ERROR ${variable} must be a positive ${step === 1 ? "whole number" : `multiple of ${step}`}`);
  process.exit(2);
}

const units = size("GRIGRI_BENCH_UNITS", 50_000, blockUnits);
const grownUnits = size("GRIGRI_BENCH_GROWTH_UNITS", Math.min(units, 10_000), blockUnits);
const models = size("GRIGRI_BENCH_MODELS", 600);
const idleSeconds = size("GRIGRI_BENCH_IDLE_SECONDS", 300);
const churnSeconds = size("GRIGRI_BENCH_CHURN_SECONDS", 3600);

const shown = (count: number): string => count.toLocaleString("en-US");
const tell = (text: string): void => console.error(`  ${new Date().toISOString().slice(11, 19)} ${text}`);
const close = async (): Promise<void> => {};

/** Node raises its own limit to the hard one. */
function needs(sockets: number): string | undefined {
  if (process.platform !== "linux") return "Linux, to read a process's memory in /proc";
  const most = Number(/^Max open files +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"))?.[1]);
  return most < sockets + 1000 ? `a limit of ${sockets + 1000} open files (ulimit -Hn), and has ${most}` : undefined;
}

/** Two groups may want the same size. */
const lives = new Map<number, Life>();

async function lifeOf(count: number): Promise<Life> {
  const life = lives.get(count) ?? (await live(count, count <= grownUnits, tell));
  lives.set(count, life);
  return life;
}

function row<Scene>(
  name: string,
  title: string,
  unit: Row<Scene>["unit"],
  most: number,
  of: (scene: Scene) => number,
): Row<Scene> {
  return { name, title, unit, aim: { most }, measure: async (scene) => ({ ours: of(scene) }) };
}

export const fleet: Group<Life> = {
  name: "fleet",
  missing: () => needs(units / unitsPerMachine),
  open: () => lifeOf(units),
  close,
  rows: [
    row(
      "fleet-memory",
      `${shown(units / unitsPerMachine)} machines and ${shown(units)} units: peak memory`,
      "MB",
      1500,
      (life) => life.peakMegabytes,
    ),
    row("fleet-status", "full `status`", "s", 2, (life) => life.statusMs / 1000),
    row("fleet-change", "one change while deploying, 99th percentile", "ms", 100, (life) =>
      percentile(life.answersMs, 0.99),
    ),
    row("restart-serving", "restarted: serving", "s", 10, (life) => life.restart.servingMs / 1000),
    row("restart-agents", "restarted: all agents back", "s", 60, (life) => life.restart.agentsBackMs / 1000),
    row("restart-hooks", "restarted: hooks run", "hooks", 0, (life) => life.restart.hooks),
    row("restart-writes", "restarted: writes to the cloud", "writes", 0, (life) => life.restart.cloudWrites),
  ],
};

const shrunk = (by: number): number => Math.max(1, Math.round(grownUnits / by / blockUnits)) * blockUnits;

function growthRow(name: string, title: string, unit: "s" | "MB", of: (life: Life) => number): Row<unknown> {
  return {
    ...{ name: `growth-${name}`, title: `${title}, ${shown(grownUnits)} units`, unit, against: shown(shrunk(10)) },
    aim: { ratio: (1.2 * grownUnits) / shrunk(10) },
    measure: async () => ({ ours: of(await lifeOf(grownUnits)), other: of(await lifeOf(shrunk(10))) }),
  };
}

export const growth: Group = {
  name: "growth",
  missing: () => needs(grownUnits / unitsPerMachine),
  async open() {
    const load = loadavg()[0]?.toFixed(1);
    for (const count of [shrunk(100), shrunk(10), grownUnits]) await lifeOf(count);
    if (lives.size < 2) return;
    const file = process.env.GRIGRI_BENCH_PLOT ?? packageFile(".cache/performance.svg");
    const measured = [...lives.values()].sort((a, b) => a.units - b.units);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      plot(measured, `${cpus().length} cores, Node ${process.versions.node}, load ${load} at the start`),
    );
    tell(`the plot is in ${file}`);
  },
  close,
  rows: [
    growthRow("deploy", "deploy", "s", (life) => life.deployMs / 1000),
    growthRow("status", "full `status`", "s", (life) => life.statusMs / 1000),
    growthRow("teardown", "teardown", "s", (life) => life.teardownMs / 1000),
    growthRow("memory", "peak memory", "MB", (life) => life.peakMegabytes),
  ],
};

export const idle: Group<Idle> = {
  name: "idle",
  missing: () => needs(5 * models),
  open: () => runIdle(models, idleSeconds * 1000, tell),
  close,
  rows: [
    row("idle-memory", `${shown(models)} models, idle: memory`, "MB", 300, (scene) => scene.megabytes),
    row("idle-cpu", "the same: share of one core", "%", 3, (scene) => scene.percentOfCore),
  ],
};

function churnRow(name: keyof Churn["late"], title: string, ratio?: number): Row<Churn> {
  return {
    ...{ name: `churn-${name}`, title, unit: "MB", against: "second quarter" },
    ...(ratio && { aim: { ratio } }),
    measure: async ({ early, late }) => ({ ours: late[name], other: early[name] }),
  };
}

export const churn: Group<Churn> = {
  name: "churn",
  missing: () =>
    process.env.GRIGRI_BENCH_CHURN_SECONDS ? needs(0) : "a length, as in GRIGRI_BENCH_CHURN_SECONDS=3600",
  open: () => runChurn(churnSeconds * 1000, tell),
  close,
  rows: [
    churnRow("memory", `${shown(churnSeconds)} s of churn, last quarter: memory`, 1.1),
    churnRow("database", "the model's database"),
    churnRow("logs", "the logs' database"),
  ],
};
