import { useLayoutEffect, useState } from "preact/hooks";
import type { Welcome } from "../../protocol/dashboard-wire.ts";
import type { ModelInfo } from "../../protocol/results.ts";
import { useCall, useOnline } from "../data/hooks.ts";
import { go, route, viewHref } from "../data/route.ts";
import { logOut } from "../data/session.ts";
import { remembered, useStore } from "../data/store.ts";
import { Icon, IconButton } from "../parts/icon.tsx";
import { Select } from "../parts/inputs.tsx";
import { viewNamed, views } from "./navigation.ts";

type Props = Readonly<{ welcome: Welcome; models: readonly ModelInfo[]; current: ModelInfo | undefined }>;

export function Sidebar({ welcome, models, current }: Props) {
  const shown = viewNamed(useStore(route).view);
  const online = useOnline();
  const controller = useCall("controller", {}, 3_600_000).value;
  const options = models.map(
    ({ uuid, owner, name }) => [uuid, owner === welcome.user ? name : `${owner}/${name}`] as const,
  );
  return (
    <aside class="sidebar">
      <button type="button" class="skip primary" onClick={() => document.querySelector("main")?.focus()}>
        Skip to content
      </button>
      <div class="brand">
        <img src="icon.svg" alt="" width="30" height="30" />
        <strong>grigri</strong>
        <span class="muted">{controller?.grigriVersion}</span>
      </div>
      <Select
        label="Model"
        options={current ? options : [["", "Choose a model"], ...options]}
        value={current?.uuid ?? ""}
        onChange={(model) => go({ model, open: "", only: "" })}
      />
      <nav aria-label="Views">
        {current &&
          views.map((view, i) => (
            <a
              key={view.path}
              href={viewHref(view.path)}
              aria-current={view === shown ? "page" : undefined}
              aria-keyshortcuts={`${i + 1}`}
            >
              <Icon name={view.icon} />
              <span class="grow">{view.title}</span>
            </a>
          ))}
      </nav>
      <footer>
        <div class="who grow">
          <strong>{welcome.user}</strong>
          <span class={`dot ${online ? "good" : "blocked"}`}>{online ? controller?.name : "offline"}</span>
        </div>
        <ThemeButton />
        <IconButton icon="out" label="Log out" onClick={() => void logOut(welcome)} />
      </footer>
    </aside>
  );
}

const nextTheme = { system: "light", light: "dark", dark: "system" } as const;

function ThemeButton() {
  const stored = remembered.get("theme");
  const [theme, setTheme] = useState<keyof typeof nextTheme>(
    stored === "light" || stored === "dark" ? stored : "system",
  );
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    remembered.set("theme", theme);
  }, [theme]);
  return <IconButton icon={theme} label={`Theme: ${theme}`} onClick={() => setTheme(nextTheme[theme])} />;
}
