import { render } from "preact";
import { followAddress } from "./data/route.ts";
import { finishLogout, logIn, resume } from "./data/session.ts";
import { App } from "./views/app.tsx";

followAddress(logIn);
resume();
finishLogout();
// A link that is opened in another tab logs this one in too.
addEventListener("storage", resume);
render(<App />, document.body);
