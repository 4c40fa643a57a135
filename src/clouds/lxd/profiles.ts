/**
 * Writes charms' profiles into an instance's own settings, beside a record of what came from them. One request changes
 * both, so no crash can part them, and there is no LXD profile to leak. Pure.
 */
import { GrigriError } from "../../base/errors.ts";
import type { Profile, Profiles } from "../../base/instances.ts";
import { own, type Strings, same, without } from "../../base/records.ts";

export const profilesKey = "user.grigri.profiles";

/** `set` is what was written for them. It leaves out whatever the instance already had of its own. */
type Applied = Readonly<{ version: 1; profiles: Profiles; set: Profile }>;

const nothing: Applied = { version: 1, profiles: {}, set: { config: {}, devices: {} } };
const modulesKey = "linux.kernel_modules";
/** The first two say whose an instance is, and the others would keep it from being deleted. */
const reserved = /^(user\.grigri\.|volatile\.|snapshots\.|security\.protection\.delete$)/;
/** LXD lets a virtual machine pass over these in a profile, but refuses them among its own settings. */
const containerKeys =
  /^(linux\.|nvidia\.|oci\.|migration\.incremental|raw\.(lxc|seccomp)|limits\.(kernel|hugepages|processes|cpu\.(allowance|priority)|memory\.(enforce|swap))|security\.(nesting|privileged|idmap|syscalls|protection\.shift|delegate_bpf|bpffs|(devlxd|guestapi)\.images))/;
const containerDevices = /^unix-/;
const readAtStart =
  /^(raw\.|nvidia\.|limits\.kernel\.|linux\.sysctl\.|security\.(privileged|idmap|syscalls|delegate_bpf|bpffs))/;

/** Undefined if the record is damaged, or is from a newer grigri. */
function appliedTo(config: Strings | null): Applied | undefined {
  const text = config?.[profilesKey];
  if (text === undefined) return nothing;
  try {
    const applied: Applied = JSON.parse(text);
    return applied.version === 1 && applied.profiles && applied.set.config && applied.set.devices ? applied : undefined;
  } catch {
    return undefined;
  }
}

export function profilesIn(config: Strings | null): Profiles | undefined {
  const applied = appliedTo(config);
  return applied === nothing ? undefined : applied?.profiles;
}

/** An instance's settings with exactly these profiles. As in LXD, one of its own outranks a profile's. */
export function withProfiles(settings: Profile, profiles: Profiles, type: string): Profile {
  const before = appliedTo(settings.config);
  if (!before) {
    throw new GrigriError("cloud-refused", `cannot read the instance's ${profilesKey}`, {
      hint: "restore that setting, or unset it together with the settings that it stood for",
    });
  }
  const config = without(less(settings.config, before.set.config), [profilesKey]);
  const devices = less(settings.devices, before.set.devices);
  if (Object.keys(profiles).length === 0) return { config, devices };
  const merged = merge(profiles, type === "container");
  const set = {
    config: without(merged.config, Object.keys(config)),
    devices: without(merged.devices, Object.keys(devices)),
  };
  const applied: Applied = { version: 1, profiles, set };
  return {
    config: { ...config, ...set.config, [profilesKey]: JSON.stringify(applied) },
    devices: { ...devices, ...set.devices },
  };
}

/** The changed keys that LXD reads only when an instance starts. */
export function awaitingStart(before: Strings, after: Strings): string[] {
  return Object.keys({ ...before, ...after }).filter((key) => readAtStart.test(key) && before[key] !== after[key]);
}

/** What a user has changed since we set it is theirs, and stays. */
function less<T>(present: Readonly<Record<string, T>>, set: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(Object.entries(present).filter(([key, value]) => !same(value, own(set, key))));
}

/** Where two disagree, the application that sorts last wins. Kernel modules add up. */
function merge(profiles: Profiles, isContainer: boolean): Profile {
  const config = new Map<string, string>();
  const devices = new Map<string, Strings>();
  for (const [application, profile] of Object.entries(profiles).sort(([a], [b]) => (a < b ? -1 : 1))) {
    for (const [key, value] of Object.entries(profile.config)) {
      if (reserved.test(key))
        throw new GrigriError("cloud-refused", `the LXD profile of "${application}" may not set ${key}`);
      if (value === "" || (!isContainer && containerKeys.test(key))) continue;
      const earlier = key === modulesKey && config.get(key);
      const both = `${earlier},${value}`.split(",").map((each) => each.trim());
      config.set(key, earlier ? [...new Set(both)].join() : value);
    }
    for (const [name, device] of Object.entries(profile.devices))
      if (isContainer || !containerDevices.test(device.type ?? "")) devices.set(name, device);
  }
  return { config: Object.fromEntries(config), devices: Object.fromEntries(devices) };
}
