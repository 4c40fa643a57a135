/** Juju's levels of access, and its sets of commands that can be disabled. */

/** From least to most. Each includes those before it. */
export const accessLevels = {
  controller: ["login", "superuser"],
  model: ["read", "write", "admin"],
  cloud: ["add-model", "admin"],
} as const;

export type Scope = keyof typeof accessLevels;
export type Level = (typeof accessLevels)[Scope][number];

export function levelsOf(scope: Scope): readonly Level[] {
  return accessLevels[scope];
}

export function reaches(scope: Scope, held: Level | undefined, needed: Level): boolean {
  return held !== undefined && levelsOf(scope).indexOf(held) >= levelsOf(scope).indexOf(needed);
}

/** Each disables all that those before it do. */
export const commandSets = ["destroy-model", "remove-object", "all"] as const;
export type CommandSet = (typeof commandSets)[number];

/** Made by bootstrap, and a superuser for good, so that a controller always has one. */
export const firstUser = "admin";

export function isUserName(name: string): boolean {
  return /^[a-z\d][a-z\d.+-]{0,62}[a-z\d]$/i.test(name);
}

export const accessLimits = {
  users: 1000,
  /** For one user. A further login ends the oldest. */
  sessions: 50,
  /** For one user who is not a superuser. */
  credentials: 100,
  models: 100,
  shortestPassword: 8,
  longestPassword: 1024,
  invitationDays: 7,
} as const;
