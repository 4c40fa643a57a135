import { defineConfig } from "vitest/config";

const scriptsAsText = {
  name: "scripts-as-text",
  transform: (text: string, id: string) => (/\.(sh|pl)$/.test(id) ? `export default ${JSON.stringify(text)}` : null),
};

// It slows each start of Node, and no test leaves this host.
delete process.env.NODE_EXTRA_CA_CERTS;
// Not an address, so a test that names no stand-in store fails before it dials.
process.env.CHARMHUB_URL = "none";
// Outside its lab, an ordinary user's bootstrap would download an image.
if (!process.env.ROOTLESS_LAB_TARBALL || process.getuid?.() === 0) {
  delete process.env.GRIGRI_LOCAL_IMAGE;
  if (process.getuid?.() !== 0) process.env.GRIGRI_LOCAL_ISOLATION = "processes";
}

export const common = {
  plugins: [scriptsAsText],
  test: {
    // Most files wait on processes, so no core is kept spare.
    maxWorkers: "100%",
    // Time-outs only catch hangs: no test asserts on speed.
    testTimeout: 600_000,
    hookTimeout: 180_000,
  },
};

/** These replace no module and change nothing in their process, so they can share one, and load the source once. */
const sharing = ["src/{base,charm,engine,model,plan}/**/*.test.ts", "test/sim/**/*.test.ts"];

/** The simulator makes much garbage that dies young, and no core is free to collect it on. */
const youngHeap = ["--single-threaded-gc", "--min-semi-space-size=32", "--max-semi-space-size=32"];

export default defineConfig({
  ...common,
  test: {
    ...common.test,
    projects: [
      { extends: true, test: { name: "shared", include: sharing, isolate: false, execArgv: youngHeap } },
      {
        extends: true,
        test: { name: "apart", include: ["{src,test}/**/*.test.ts"], exclude: ["test/labs/**", ...sharing] },
      },
    ],
  },
});
