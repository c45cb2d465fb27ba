// Finding entities under the pointer, and showing only some of them.
import * as THREE from "three";

const lineage = (entity) => (entity ? [entity, ...lineage(entity.parent)] : []);
const saysSomething = ({ extras, extensions }) => Object.keys(extras).some((key) => key !== "dt_merged") || extensions.SW_prefab_instance;
const isShown = (object) => !object || (object.visible && isShown(object.parent));

/** The nearest entity that carries data, since a click on a chest's lid means the chest. */
export function under(level, camera, { offsetX, offsetY, target }) {
  const ray = new THREE.Raycaster();
  ray.setFromCamera(new THREE.Vector2((offsetX / target.clientWidth) * 2 - 1, 1 - (offsetY / target.clientHeight) * 2), camera);
  const hit = ray.intersectObject(level.scene).find(({ object }) => isShown(object));
  const entity = level.entityOf(hit);
  return lineage(entity).find(saysSomething) ?? (entity?.extras.dt_merged ? memberOf(entity, hit) : entity);
}

/** A merged node, under the name of the member that was hit. */
function memberOf(entity, { object, faceIndex }) {
  const { names, parts } = entity.extras.dt_merged;
  let end = 0;
  const [member] = parts[Math.max(entity.object.children.indexOf(object), 0)].find(([, count]) => faceIndex < (end += count));
  return Object.create(entity, { name: { value: `${names[member]} (merged)` }, object: { value: entity.object } });
}

/** The lowest surface above or below a point. */
export function groundAt(level, point, { center, radius }) {
  const ray = new THREE.Raycaster(point.clone().setY(center.y + radius), new THREE.Vector3(0, -1, 0));
  return ray.intersectObject(level.scene).at(-1)?.point ?? point;
}

/** With no tags, all is shown. Lights stay, and so do the parts of what is tagged. */
export function showOnly(level, tags, wasFiltered) {
  if (!tags.size && !wasFiltered) return;
  const isWanted = (entity) => !tags.size || lineage(entity).some((each) => each.tags.some((tag) => tags.has(tag)));
  for (const entity of level.entities) if (entity.isInstance) entity.object.visible = isWanted(entity);
  level.scene.traverse((object) => {
    if (object.isMesh && !object.isInstancedMesh) object.layers.mask = Number(isWanted(level.entityOf(object)));
  });
}

/** The box around an entity and all that is below it, in the world. */
export function boundsOf(entity) {
  const box = new THREE.Box3().setFromObject(entity.object);
  entity.object.traverse(({ batch, matrixWorld }) => {
    for (const { geometry } of batch?.meshes ?? []) box.union(geometry.boundingBox.clone().applyMatrix4(matrixWorld));
  });
  return box.isEmpty() ? box.setFromCenterAndSize(entity.position, new THREE.Vector3(0.3, 0.3, 0.3)) : box;
}

const MARK_LINES = new THREE.LineSegments(new THREE.BufferGeometry(), new THREE.LineBasicMaterial({ color: 0xffe066, toneMapped: false }));

/** Lines for what the game does not draw: each path, and a flag on each marker. */
export function marks(level) {
  const ends = level.entities.flatMap((entity) => {
    const { points, closed } = entity.path ?? {};
    if (points) return points.slice(closed ? 0 : 1).flatMap((point, at) => [point, points.at(closed ? at - 1 : at)]);
    if (!entity.extras.dt_marker) return [];
    const flag = [[0, 0, 0], [0, 1.6, 0], [0, 1.6, 0], [0, 1.3, -0.6], [0, 1.3, -0.6], [0, 1, 0]];
    return flag.map((point) => entity.object.localToWorld(new THREE.Vector3(...point)));
  });
  MARK_LINES.geometry.dispose();
  MARK_LINES.geometry = new THREE.BufferGeometry().setFromPoints(ends);
  return MARK_LINES;
}
