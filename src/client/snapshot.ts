import { join } from "node:path";
import {
  type ClientFile,
  type ClientFileName,
  ClientState,
  clientFileNames,
  clientFolder,
  readUnedited,
} from "./state.ts";

class Snapshot extends ClientState {
  readonly #files: Readonly<Record<ClientFileName, ClientFile>>;

  constructor(folder: string, files: Record<ClientFileName, ClientFile>) {
    super(folder);
    this.#files = files;
  }

  protected override file(name: ClientFileName): ClientFile {
    return this.#files[name];
  }
}

/** For commands that only read. It loads the YAML library only if someone else has written one of the files. */
export async function loadClientState(folder = clientFolder()): Promise<ClientState> {
  const [controllers, accounts, models] = clientFileNames.map((name) => readUnedited(join(folder, name)));
  if (controllers && accounts && models) {
    return new Snapshot(folder, { "controllers.yaml": controllers, "accounts.yaml": accounts, "models.yaml": models });
  }
  const { ClientFiles } = await import("./files.ts");
  return new ClientFiles(folder);
}
