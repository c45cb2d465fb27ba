// Answers one JSON request a line: {"validate": PATH} with the Khronos validator, {"three": PATH} with three.js.
// With a "time" too, that plays the clips. {"decode": VIEWS} asks meshoptimizer's own decoder.
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import validator from "gltf-validator";
import { MeshoptDecoder } from "meshoptimizer/decoder";

async function validate(file) {
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) =>
      new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
  });
  return report.issues.messages.filter((issue) => issue.severity === 0).slice(0, 10);
}

async function corners(scene, clips, time) {
  const { AnimationMixer, LoopOnce, Vector3 } = await import("three");
  const mixer = new AnimationMixer(scene);
  for (const clip of clips) Object.assign(mixer.clipAction(clip).setLoop(LoopOnce).play(), { clampWhenFinished: true });
  mixer.update(time);
  scene.updateMatrixWorld(true);
  const points = [];
  scene.traverse((object) => {
    for (const index of object.isMesh ? object.geometry.index.array : []) {
      points.push(object.localToWorld(object.getVertexPosition(index, new Vector3())).toArray());
    }
  });
  return points;
}

async function loadInThree(file, time) {
  const { GLTFLoader } = await import("three/examples/jsm/loaders/GLTFLoader.js");
  const data = new Uint8Array(fs.readFileSync(file));
  // Node cannot decode images, and nothing here looks at them.
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register(() => ({ name: "no-textures", loadTexture: async () => null }));
  const { scene, animations } = await loader.parseAsync(data.buffer, "");
  if (time !== undefined) return corners(scene, animations, time);
  const objects = [];
  scene.traverse((object) => objects.push({ name: object.name, type: object.type, userData: object.userData }));
  return objects;
}

async function decode(views) {
  await MeshoptDecoder.ready;
  return views.map(({ data, count, byteStride, mode, filter }) => {
    const target = Buffer.alloc(count * byteStride);
    MeshoptDecoder.decodeGltfBuffer(target, count, byteStride, Buffer.from(data, "base64"), mode, filter);
    return target.toString("base64");
  });
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const { validate: file, decode: views } = request;
  const answer = file ? validate(file) : views ? decode(views) : loadInThree(request.three, request.time);
  console.log(JSON.stringify(await answer.catch((error) => ({ failure: String(error) }))));
}
