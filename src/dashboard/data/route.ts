/** Where the user is, as `#/MODEL/VIEW?open=ENTITY`. A fragment is never sent to a server, so a link's token is in it too. */
import { Store } from "./store.ts";

export interface Route {
  /** A UUID, or empty. */
  readonly model: string;
  readonly view: string;
  /** The entity in the drawer, as in `unit web/0`. */
  readonly open: string;
  /** What the view is narrowed to at first. */
  readonly only: string;
}

export const route = new Store<Route>({ model: "", view: "", open: "", only: "" });

/** The present place, with these changes. */
export function href(changes: Partial<Route>): string {
  const { model, view, ...rest } = { ...route.value, ...changes };
  const query = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
  return `#/${model}${view && `/${view}`}${query && `?${query}`}`;
}

export function viewHref(view: string, only = ""): string {
  return href({ view, only, open: "" });
}

export function go(changes: Partial<Route>): void {
  location.hash = href(changes);
}

export function followAddress(logIn: (token: string) => void): void {
  const read = (): void => {
    const [, model = "", view = "", search] = /^#\/([\w-]*)(?:\/(\w*))?(?:\?(.*))?$/.exec(location.hash) ?? [];
    const query = new URLSearchParams(search);
    route.set({ model, view, open: query.get("open") ?? "", only: query.get("only") ?? "" });
    const token = query.get("login");
    if (!token) return;
    history.replaceState(null, "", href({}));
    logIn(token);
  };
  addEventListener("hashchange", read);
  read();
}
