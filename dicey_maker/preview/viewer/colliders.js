// A level's colliders as triangles: to be seen, and to be walked against.
import * as THREE from "three";

const COLORS = { static: 0x4de666, dynamic: 0xff8c1a, kinematic: 0x4099ff, trigger: 0xd959ff };

function geometryOf({ type, size = [1, 1, 1], radius = 0.5, radiusTop, height = 2, geometry }) {
  return {
    box: () => new THREE.BoxGeometry(...size),
    sphere: () => new THREE.SphereGeometry(radius, 16, 10),
    capsule: () => new THREE.CapsuleGeometry(radius, Math.max(height - (radiusTop ? 0 : 2 * radius), 0), 4, 16),
    cylinder: () => new THREE.CylinderGeometry(radius, radius, height, 16),
  }[type]?.() ?? geometry;
}

/** A shape's triangles, sorted into columns only once something comes near. */
class Solid {
  #columns;

  constructor(shape) {
    this.geometry = geometryOf(shape);
    this.box = new THREE.Box3().setFromBufferAttribute(this.geometry.attributes.position);
    this.side = Math.max(1, this.box.getSize(new THREE.Vector3()).length() / 128);
  }

  #keys({ min, max }) {
    const [keys, cell] = [[], (value) => Math.floor(value / this.side)];
    for (let x = cell(min.x); x <= cell(max.x); x++) for (let z = cell(min.z); z <= cell(max.z); z++) keys.push(x * 1e6 + z);
    return keys;
  }

  near(point, radius) {
    if (!this.#columns) {
      const { index, attributes } = this.geometry;
      this.#columns = new Map();
      for (let at = 0; at < index.count; at += 3) {
        const triangle = new THREE.Triangle().setFromAttributeAndIndices(attributes.position, ...index.array.slice(at, at + 3));
        for (const key of triangle.getArea() ? this.#keys(new THREE.Box3().setFromPoints(Object.values(triangle))) : []) {
          this.#columns.get(key)?.push(triangle) ?? this.#columns.set(key, [triangle]);
        }
      }
    }
    const around = new THREE.Box3(point.clone(), point.clone()).expandByScalar(radius);
    return new Set(this.#keys(around).flatMap((key) => this.#columns.get(key) ?? []));
  }

  /** By whether a ray upward leaves it once more than it enters. */
  contains(point) {
    const ray = new THREE.Ray(point.clone().addScalar(1e-4 * Math.PI).setX(point.x + 1e-4), new THREE.Vector3(0, 1, 0));
    return [...this.near(point, 0)].filter(({ a, b, c }) => ray.intersectTriangle(a, b, c, false, new THREE.Vector3())).length % 2 === 1;
  }
}

export class Colliders {
  /** Entities that the artist has hidden, which are then not in the way. */
  ignored = new Set();
  #wires = [];

  constructor(level) {
    const solids = new Map();
    this.all = level.colliders().map((collider) => {
      if (!solids.has(collider.shape)) solids.set(collider.shape, new Solid(collider.shape));
      const kind = collider.isTrigger ? "trigger" : (collider.body?.extensions.OMI_physics_body.motion.type ?? "static");
      return { ...collider, kind, solid: solids.get(collider.shape), box: new THREE.Box3() };
    });
    this.moving = this.all.filter(({ body, owner }) => body || owner.extras.dt_behaviors);
    this.follow(this.all);
  }

  follow(colliders = this.moving) {
    for (const collider of colliders) {
      collider.world = collider.matrix();
      collider.box.copy(collider.solid.box).applyMatrix4(collider.world);
      collider.wire?.mesh.setMatrixAt(collider.wire.index, collider.world);
    }
    for (const mesh of colliders.length ? this.#wires : []) mesh.instanceMatrix.needsUpdate = true;
  }

  /** One object that draws them all. */
  wires() {
    for (const [kind, ofKind] of this.#wires.length ? [] : Map.groupBy(this.all, (each) => each.kind)) {
      const looks = { color: COLORS[kind], wireframe: true, transparent: true, opacity: kind === "static" ? 0.35 : 0.9, toneMapped: false };
      const material = new THREE.MeshBasicMaterial(looks);
      for (const [{ geometry }, alike] of Map.groupBy(ofKind, (each) => each.solid)) {
        const mesh = Object.assign(new THREE.InstancedMesh(geometry, material, alike.length), { frustumCulled: false });
        alike.forEach((collider, index) => (collider.wire = { mesh, index }));
        this.#wires.push(mesh);
      }
    }
    this.follow(this.all);
    return this.#wires;
  }

  around(point, radius) {
    return this.all.filter(({ box, owner }) => box.distanceToPoint(point) < radius && !this.ignored.has(owner));
  }
}

/** The shortest move that takes a ball out of a collider's deepest triangle, or null if it touches none. */
export function wayOut({ solid, world }, center, radius) {
  const local = center.clone().applyMatrix4(world.clone().invert());
  const [nearest, point] = [new THREE.Vector3(), new THREE.Vector3()];
  let least = Infinity;
  for (const triangle of solid.near(local, radius / world.getMaxScaleOnAxis())) {
    const distance = triangle.closestPointToPoint(local, point).distanceTo(local);
    if (distance < least) nearest.copy(point);
    least = Math.min(least, distance);
  }
  const away = center.clone().sub(nearest.applyMatrix4(world));
  return least < Infinity && away.length() < radius ? away.setLength(radius - away.length()) : null;
}

export function touches(collider, center, radius) {
  return wayOut(collider, center, radius) || collider.solid.contains(center.clone().applyMatrix4(collider.world.clone().invert()));
}
