import { expect, test } from "vitest";
import { newStorage, recordVolume } from "../model/storage.ts";
import { brief, Scene } from "./scene.fixture.ts";
import { planVolume } from "./volume.ts";

test.each([
  { instanceId: null, attachedTo: ["i"], plan: /^wait: .* whose id is not known yet/ },
  { instanceId: null, attachedTo: [], plan: /^record-attachment: the cloud lists it as detached/ },
  { instanceId: "i", attachedTo: ["i"], plan: /^detach/ },
  { instanceId: "i", attachedTo: ["other"], plan: /^record-attachment: the cloud lists it as detached/ },
])(
  "a volume that was let go on instance $instanceId, and is listed on $attachedTo",
  ({ instanceId, attachedTo, plan }) => {
    const scene = new Scene();
    const { model } = scene;
    const attempt = scene.launch(scene.addMachine().id);
    const row = scene.change((at) => {
      model.attempts.update(attempt, { instanceId, listed: instanceId !== null });
      const storage = newStorage(model, "data", { kind: "filesystem", pool: { name: "sky" }, size: 1024 }, at);
      return model.volumes.update(recordVolume(model, storage, "a"), { listed: true, instance: attempt.name });
    });
    const volume = { id: "v", name: row.name, mark: row.mark, state: "ready", attachedTo };
    scene.volumes = () => ({ ...scene.listed, of: "volumes", volumes: new Map([[row.name, [volume]]]) });
    expect(brief(planVolume(scene, row))).toMatch(plan);
  },
);
