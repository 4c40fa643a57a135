/** The page as a whole: what is shown without a session, and which model with one. */
import { useEffect } from "preact/hooks";
import type { GrigriError } from "../../base/errors.ts";
import type { Welcome } from "../../protocol/dashboard-wire.ts";
import type { ModelInfo } from "../../protocol/results.ts";
import { estateOf } from "../data/estate.ts";
import { useCall, useOnline, useStream } from "../data/hooks.ts";
import { href, route } from "../data/route.ts";
import { logoutIsDue, session } from "../data/session.ts";
import { useStore } from "../data/store.ts";
import { Await, Empty, Loading, Notice } from "../parts/states.tsx";
import { Badge } from "../parts/status.tsx";
import { sentence } from "../parts/text.tsx";
import { Drawer } from "./drawer.tsx";
import { useShortcuts, viewNamed } from "./navigation.ts";
import { Sidebar } from "./sidebar.tsx";
import { Teardown } from "./teardown.tsx";

export function App() {
  const state = useStore(session);
  if ("welcome" in state) return <Shell key={state.welcome.visit} welcome={state.welcome} />;
  return (
    <main class="gate">
      <div class="card">
        <img src="icon.svg" alt="" width="48" height="48" />
        {state.is === "out" ? <LoggedOut reason={state.reason} /> : <Connecting failed={state.failed} />}
      </div>
    </main>
  );
}

function LoggedOut({ reason }: { reason: GrigriError | undefined }) {
  const isDue = useStore(logoutIsDue);
  return (
    <>
      <h1>Log in from your terminal</h1>
      {reason && <p role="alert">{sentence(reason.message)}.</p>}
      {isDue && (
        <p role="alert">
          This browser has forgotten its session, but the controller has not been told. This page keeps trying.
        </p>
      )}
      <p class="muted">This command opens the dashboard with a one-time link.</p>
      <pre>grigri dashboard</pre>
    </>
  );
}

function Connecting({ failed }: { failed: boolean }) {
  return (
    <>
      <h1>{failed ? "The controller does not answer" : "Connecting"}</h1>
      {failed && <p class="muted">This page keeps trying.</p>}
      <Loading />
    </>
  );
}

function Shell({ welcome }: { welcome: Welcome }) {
  const { model } = useStore(route);
  const online = useOnline();
  const models = useCall("models", {}, 5000, model);
  const current = models.value?.find(({ uuid }) => uuid === model);
  const fallback = models.value?.find(({ isController }) => !isController) ?? models.value?.[0];
  useEffect(() => {
    if (!model && fallback) location.replace(href({ model: fallback.uuid }));
  }, [model, fallback?.uuid]);
  useShortcuts();
  return (
    <div class={online ? "shell" : "shell offline"}>
      <Sidebar welcome={welcome} models={models.value ?? []} current={current} />
      <main tabIndex={-1}>
        {!online && (
          <div class="banner" role="alert">
            <Notice tone="blocked">
              <strong>Disconnected, and trying again.</strong> What you see may be out of date.
              {location.protocol === "http:" && [" Is ", <code key="">grigri dashboard</code>, " still running?"]}
            </Notice>
          </div>
        )}
        <Await loaded={models}>
          {() => {
            if (current) return <ModelPage key={model} info={current} />;
            if (model) return <Teardown key={model} model={model} />;
            if (fallback) return <Loading />;
            return (
              <Empty icon="overview" title="No models yet">
                Make one with <code>grigri add-model NAME</code>, or ask an administrator for access.
              </Empty>
            );
          }}
        </Await>
      </main>
    </div>
  );
}

function ModelPage({ info }: { info: ModelInfo }) {
  const { uuid: model, access } = info;
  const { view, open, only } = useStore(route);
  const { title, View } = viewNamed(view);
  const status = useStream("watch-status", { model }, estateOf);
  const isDying = info.life === "dying" || status.value?.model["model-status"].current === "destroying";
  useEffect(() => {
    document.title = `${title} · ${info.name} · grigri`;
  }, [title, info.name]);
  if (status.error?.code === "not-found") return <Teardown model={model} />;
  return (
    <>
      <header class="heading">
        <h1>{view ? title : info.name}</h1>
        {isDying && <Badge status="destroying" />}
        {access === "read" && <span class="tag">read-only</span>}
        <span class="muted end">
          {info.owner}/{info.name} on {info.cloud}
        </span>
      </header>
      <Await loaded={status}>
        {(estate) => {
          const scope = { model, estate, mayWrite: access !== "read" };
          return (
            <>
              {isDying && !view && <Teardown model={model} scope={scope} />}
              <View key={`${view} ${only}`} {...scope} />
              {open && <Drawer subject={open} {...scope} />}
            </>
          );
        }}
      </Await>
    </>
  );
}
