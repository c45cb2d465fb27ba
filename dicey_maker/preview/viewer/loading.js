// Makes a level of what Blender sent, with the textures that the last one already had.
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { Level } from "./dicey.js";

const PLACE = { translation: ["position", [0, 0, 0]], rotation: ["quaternion", [0, 0, 0, 1]], scale: ["scale", [1, 1, 1]] };
const LUMENS_PER_WATT = 683;

let textures = new Map();

/** A file's places apart from all else in it, since most edits are moves. */
export function outline(text, layout) {
  const json = JSON.parse(text);
  const places = (json.nodes ?? []).map((node) => Object.keys(PLACE).map((key) => node[key]));
  const bare = (json.nodes ?? []).map(({ translation, rotation, scale, ...rest }) => rest);
  return { json, places, rest: JSON.stringify([{ ...json, nodes: bare }, layout.buffers]) };
}

/** Brings a loaded file to a new outline that differs only in its places. */
export function move(loaded, next) {
  next.places.forEach((place, index) => {
    if (String(place) === String(loaded.outline.places[index])) return;
    Object.values(PLACE).forEach(([name, usual], at) => loaded.objects[index][name].fromArray(place[at] ?? usual));
  });
  loaded.outline = next;
}

export async function load(next, buffer) {
  const [known, used] = [textures, new Map()];
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register((parser) => {
    const loadImage = parser.loadImageSource.bind(parser);
    parser.loadBuffer = buffer;
    parser.loadImageSource = async (index, imageLoader) => {
      const { uri = Symbol() } = parser.json.images[index];
      if (!used.has(uri)) used.set(uri, known.get(uri) ?? loadImage(index, imageLoader));
      return sharing(await used.get(uri));
    };
    return { name: "pieces" };
  });
  const gltf = await loader.parseAsync(next.json, "");
  textures = new Map([...used].filter(([uri]) => typeof uri === "string"));
  const { generator = "", extras } = next.json.asset;
  const isInWatts = extras?.dt_light_unit === "watt" || extras?.schemaVersion === 2 || generator.startsWith("small-world");
  for (const light of isInWatts ? [] : gltf.scene.getObjectsByProperty("isLight", true)) light.intensity /= LUMENS_PER_WATT;
  return { gltf, outline: next, level: await Level.from(gltf), objects: await gltf.parser.getDependencies("node") };
}

/** A copy of a texture that uses what is on the GPU already. Cloning would have it sent there again. */
function sharing(texture) {
  const { version } = texture.source;
  const copy = texture.clone();
  texture.source.version = version;
  return copy;
}

export function dispose(root) {
  root.environment?.dispose();
  root.traverse((object) => {
    object.geometry?.dispose();
    for (const value of Object.values(object.material ?? {})) if (value?.isTexture) value.dispose();
    object.material?.dispose();
    object.shadow?.dispose();
  });
}

export function totals({ nodes = [], meshes, accessors }) {
  let [calls, triangles] = [0, 0];
  for (const { mesh, extensions } of nodes) {
    const [attribute] = Object.values(extensions?.EXT_mesh_gpu_instancing?.attributes ?? {});
    for (const { indices, attributes } of meshes?.[mesh]?.primitives ?? []) {
      calls += 1;
      triangles += (accessors[indices ?? attributes.POSITION].count / 3) * (accessors[attribute]?.count ?? 1);
    }
  }
  return { calls, triangles: Math.round(triangles) };
}
