// Reads what Dicey Maker puts into a glTF file, for three.js. The types are in dicey.d.ts.
import * as THREE from "three";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

const BODY = "OMI_physics_body";
const between = (low, high) => low + Math.random() * (high - low);

const NOWHERE = new THREE.Matrix4().makeScale(0, 0, 0);

/** An object of the scene, with what the artist said of it. In the file it is a node, or a GPU instance. */
export class Entity {
  constructor(level, name, extras = {}, extensions = {}) {
    Object.assign(this, { level, name, extras, extensions, tags: extras.dt_tags ?? [], isInstance: false });
  }

  get object() {
    return this.level._objectOf(this);
  }

  get parent() {
    return this.level._parentOf(this) ?? null;
  }

  get position() {
    return new THREE.Vector3().setFromMatrixPosition(this.level._worldOf(this));
  }

  get path() {
    const path = this.extras.dt_path;
    const inWorld = (point) => this.object.localToWorld(new THREE.Vector3(...point));
    return path && { points: path.points.map(inWorld), closed: path.closed ?? false };
  }

  behavior(type) {
    const found = this.extras.dt_behaviors?.find((each) => each.type === type);
    const followed = ([key, value]) => [key, value?.type === "Object" ? this.level.follow(value) : value];
    return found && Object.fromEntries(Object.entries(found).map(followed));
  }
}

/** Stands in the scene for one GPU instance, which follows it when it is moved, hidden or removed. */
class Instance extends THREE.Object3D {
  #drawn;

  constructor(batch, index) {
    super();
    Object.assign(this, { batch, index });
  }

  /** `top` is the root of the batch's own tree. */
  redraw(top) {
    let above = this;
    while (above.visible && above.parent) above = above.parent;
    const matrix = above === top ? this.batch.object.matrixWorld.clone().invert().multiply(this.matrixWorld) : NOWHERE;
    if (this.#drawn?.equals(matrix)) return;
    this.#drawn = matrix;
    for (const mesh of this.batch.meshes) {
      mesh.setMatrixAt(this.index, matrix);
      mesh.instanceMatrix.needsUpdate = true;
      mesh.boundingSphere = mesh.boundingBox = null;
    }
  }
}

/** Each takes an entity and its parameters, and gives what runs in every frame. */
export const behaviors = {
  rotator({ object }, { speed }) {
    const axis = new THREE.Vector3(...speed);
    const rate = axis.length();
    axis.normalize();
    return (seconds) => object.rotateOnAxis(axis, rate * seconds);
  },
  bobbing({ object }, { amplitude, frequency }) {
    let lift = 0;
    return (_, time) => (object.position.y += -lift + (lift = amplitude * Math.sin(time * frequency)));
  },
  look_at({ object }, { targetPoint }) {
    return () => object.lookAt(...targetPoint);
  },
  hover(entity, { hoverMultiplier }) {
    const rest = entity.object.scale.clone();
    let size = 1;
    return (seconds) => {
      size = THREE.MathUtils.damp(size, entity.level.hovered === entity ? hoverMultiplier : 1, 12, seconds);
      entity.object.scale.copy(rest).multiplyScalar(size);
    };
  },
  pulse({ object }, { min, max, minDuration, maxDuration }) {
    const rest = object.scale.clone();
    let phase = 0;
    let duration = between(minDuration, maxDuration);
    return (seconds) => {
      phase += seconds / Math.max(duration, 0.01);
      if (phase >= 1) [phase, duration] = [phase % 1, between(minDuration, maxDuration)];
      object.scale.copy(rest).multiplyScalar(min + ((max - min) * (1 + Math.sin(2 * Math.PI * phase))) / 2);
    };
  },
  flicker({ object }, settings) {
    const lights = object.getObjectsByProperty("isLight", true).map((light) => [light, light.intensity]);
    let [isStable, level, goal, nextGoal] = [true, 1, 1, 0];
    let until = between(settings.minStableTime, settings.maxStableTime);
    return (seconds, time) => {
      if (time >= until) {
        const kind = (isStable = !isStable) ? "Stable" : "Flicker";
        until = time + between(settings[`min${kind}Time`], settings[`max${kind}Time`]);
      }
      if (time >= nextGoal) {
        [goal, nextGoal] = [isStable ? 1 : between(settings.minMultiplier, 1), time + 1 / settings.frequency];
      }
      level = goal + (level - goal) * Math.min(settings.smoothness, 0.99) ** (seconds * 60);
      for (const [light, intensity] of lights) light.intensity = intensity * level;
    };
  },
};

export class Level {
  entities = [];
  hovered = null;
  #time = 0;
  // For each entity: its parent and its children, and its object or its place in a batch.
  #homes = new Map();
  #byObject = new Map();
  #byId = new Map();
  #byInstancedMesh = new Map();
  #standIns = [];
  #running;
  #environment;
  #shapes;

  static async from(gltf) {
    const { parser } = gltf;
    const level = Object.assign(new Level(), { scene: gltf.scene });
    level.#read(parser.json.nodes ?? [], await parser.getDependencies("node"));
    level.#shapes = await Promise.all(
      (parser.json.extensions?.OMI_physics_shape?.shapes ?? []).map(async ({ type, [type]: fields }) => ({
        ...fields,
        type,
        geometry: "mesh" in fields ? (await parser.getDependency("mesh", fields.mesh)).geometry : null,
      })),
    );
    const view = gltf.scene.userData.dt_world?.environment?.bufferView;
    if (view !== undefined) level.#environment = await parser.getDependency("bufferView", view);
    gltf.scene.updateMatrixWorld(true);
    return level;
  }

  #read(nodes, objects) {
    const add = (entity, home) => (this.entities.push(entity), this.#homes.set(entity, home), entity);
    const byIndex = nodes.map(({ name, extras, extensions }, index) => {
      if (extras?.dt_instances) return undefined;
      const entity = add(new Entity(this, name, extras, extensions), { object: objects[index] });
      this.#byObject.set(objects[index], entity);
      if (extras?.dt_id) this.#byId.set(extras.dt_id, entity);
      return entity;
    });
    nodes.forEach(({ extras }, node) => {
      const { names, data, index, parents, colliders, collider } = extras?.dt_instances ?? {};
      if (!names) return;
      const object = objects[node];
      const batch = { object, meshes: object.getObjectsByProperty("isInstancedMesh", true) };
      const kinds = data.map(({ dt_prefab: source, ...own }) => [own, source && { SW_prefab_instance: { source } }]);
      const entities = names.map((name, at) => {
        const parent = parents ? byIndex[parents[at]] : this.#byObject.get(object.parent);
        const entity = add(new Entity(this, name, ...kinds[index[at]]), { batch, at, parent });
        entity.isInstance = true;
        if (collider?.[at] >= 0) this.#homes.get(entity).collider = colliders[collider[at]];
        if (parent) (this.#homes.get(parent).instances ??= []).push(entity);
        return entity;
      });
      for (const mesh of batch.meshes) this.#byInstancedMesh.set(mesh, entities);
    });
    // The renderer calls this before each frame.
    this.scene.updateMatrixWorld = (force) => {
      THREE.Object3D.prototype.updateMatrixWorld.call(this.scene, force);
      let top = this.scene;
      while (top.parent) top = top.parent;
      for (const standIn of this.#standIns) standIn.redraw(top);
    };
  }

  /** An instance gets an object only when it, or something above it, is asked for one. So the others cost nothing. */
  _objectOf(entity) {
    const home = this.#homes.get(entity);
    if (!home.object) {
      const above = home.parent ? this.#homes.get(home.parent).object : this.scene;
      const world = this._worldOf(entity);
      home.object = Object.assign(new Instance(home.batch, home.at), { name: entity.name, userData: entity.extras });
      this.#byObject.set(home.object, entity);
      this.#standIns.push(home.object);
      above.add(home.object).updateWorldMatrix(true, false);
      world.premultiply(above.matrixWorld.clone().invert());
      world.decompose(home.object.position, home.object.quaternion, home.object.scale);
    }
    if (!home.isAwake && this.#byInstancedMesh.size) {
      home.isAwake = true;
      for (const instance of home.instances ?? []) this._objectOf(instance);
      for (const child of home.object.children) this.#byObject.get(child)?.object;
    }
    return home.object;
  }

  _worldOf(entity) {
    const { object, batch, at } = this.#homes.get(entity);
    (object ?? batch.object).updateWorldMatrix(true, false);
    if (object) return object.matrixWorld.clone();
    const matrix = new THREE.Matrix4();
    batch.meshes[0].getMatrixAt(at, matrix);
    return matrix.premultiply(batch.object.matrixWorld);
  }

  _parentOf(entity) {
    const { object, parent } = this.#homes.get(entity);
    return object ? this.#byObject.get(object.parent) : parent;
  }

  tagged(...tags) {
    return this.entities.filter((entity) => tags.every((tag) => entity.tags.includes(tag)));
  }

  named(name) {
    return this.entities.find((entity) => entity.name === name) ?? null;
  }

  withBehavior(type) {
    return this.entities.filter((entity) => entity.behavior(type));
  }

  follow(reference) {
    return this.#byId.get(reference?.dt_ref) ?? null;
  }

  /** The entity that a ray's hit, an object or an entity is part of. A body's mesh and shapes count as the body. */
  entityOf(found) {
    let entity = found instanceof Entity ? found : this.#byInstancedMesh.get(found?.object)?.[found.instanceId];
    for (let object = entity ? null : (found?.object ?? found); object && !entity; object = object.parent) {
      entity = this.#byObject.get(object);
    }
    const above = entity?.parent;
    const isPart = above && ["Mesh", "Shape", "Body"].some((word) => entity.name === `${above.name} ${word}`);
    return isPart ? this.entityOf(above) : (entity ?? null);
  }

  light(scene) {
    const color = this.scene.userData.dt_world?.color;
    if (this.#environment) {
      const { data, width, height, type } = new HDRLoader().parse(this.#environment);
      const mapping = THREE.EquirectangularReflectionMapping;
      const texture = new THREE.DataTexture(data, width, height, THREE.RGBAFormat, type, mapping);
      const filter = THREE.LinearFilter;
      Object.assign(texture, { flipY: true, minFilter: filter, magFilter: filter, needsUpdate: true });
      scene.background = scene.environment = texture;
    } else if (color) {
      // An ambient light would leave metal black. 64 texels across is the least that three.js filters.
      const texels = new Float32Array(64 * 32 * 4).map((_, index) => color[index % 4] ?? 1);
      const mapping = THREE.EquirectangularReflectionMapping;
      scene.environment = new THREE.DataTexture(texels, 64, 32, THREE.RGBAFormat, THREE.FloatType, mapping);
      scene.environment.needsUpdate = true;
      scene.background = new THREE.Color(...color);
    }
    for (const { extensions } of this.entities) {
      const { color, intensity } = extensions.SWM_lights_ambient ?? {};
      if (color) scene.add(new THREE.AmbientLight(new THREE.Color().setRGB(...color, THREE.SRGBColorSpace), intensity * Math.PI));
    }
  }

  update(seconds) {
    this.#running ??= this.entities.flatMap((entity) =>
      (entity.extras.dt_behaviors ?? [])
        .filter(({ type }) => Object.hasOwn(behaviors, type))
        .map(({ type }) => behaviors[type](entity, entity.behavior(type))),
    );
    this.#time += seconds;
    for (const run of this.#running) run(seconds, this.#time);
  }

  physics(RAPIER, world = new RAPIER.World({ x: 0, y: -9.81, z: 0 })) {
    return new Physics(this, RAPIER, world);
  }

  /** Every collider and trigger, for any physics engine. */
  colliders() {
    return this.entities.flatMap((entity) => {
      const fitted = this.#homes.get(entity).collider;
      const { collider = fitted, trigger } = entity.extensions[BODY] ?? {};
      const shape = this.#shapes[(collider ?? trigger)?.shape];
      if (!shape) return [];
      let body = entity;
      while (body && !body.extensions[BODY]?.motion) body = body.parent;
      const group = entity.parent?.extensions[BODY]?.trigger?.nodes && entity.parent;
      const owner = this.entityOf((trigger ? group : body) ?? entity);
      const matrix = () => this._worldOf(entity).multiply(matrixOf(fitted ?? {}));
      return { shape, isTrigger: !!trigger, body, owner, matrix };
    });
  }
}

function placeOf(matrix) {
  const [position, rotation] = [new THREE.Vector3(), new THREE.Quaternion()];
  matrix.decompose(position, rotation, new THREE.Vector3());
  return { position, rotation };
}

function matrixOf({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  const [position, size] = [translation, scale].map((each) => new THREE.Vector3(...each));
  return new THREE.Matrix4().compose(position, new THREE.Quaternion(...rotation), size);
}

const rigid = ({ position, rotation }) => new THREE.Matrix4().compose(position, rotation, new THREE.Vector3(1, 1, 1));

function colliderOf({ ColliderDesc, TriMeshFlags }, { type, size, radius, radiusTop, height, geometry }) {
  const points = geometry && Float32Array.from(geometry.attributes.position.array);
  return {
    box: () => ColliderDesc.cuboid(...size.map((side) => side / 2)),
    sphere: () => ColliderDesc.ball(radius),
    capsule: () => ColliderDesc.capsule(height / 2 - (radiusTop ? 0 : radius), radius),
    cylinder: () => ColliderDesc.cylinder(height / 2, radius),
    convex: () => ColliderDesc.convexHull(points),
    trimesh: () => ColliderDesc.trimesh(points, Uint32Array.from(geometry.index.array), TriMeshFlags.MERGE_DUPLICATE_VERTICES),
  }[type]();
}

/** The level's bodies and colliders in a Rapier world. */
export class Physics {
  bodies = new Map();
  #owners = new Map();
  #events;

  constructor(level, RAPIER, world) {
    this.world = world;
    this.#events = new RAPIER.EventQueue(true);
    for (const entity of level.entities) {
      const motion = entity.extensions[BODY]?.motion;
      if (!motion) continue;
      const { position, rotation } = placeOf(level._worldOf(entity));
      const body = RAPIER.RigidBodyDesc[motion.type === "dynamic" ? "dynamic" : "kinematicPositionBased"]();
      this.bodies.set(entity, world.createRigidBody(body.setTranslation(...position).setRotation(rotation)));
    }
    for (const { shape, isTrigger, body, owner, matrix: worldMatrix } of level.colliders()) {
      const matrix = worldMatrix();
      if (body) matrix.premultiply(rigid(placeOf(level._worldOf(body))).invert());
      const { position, rotation } = placeOf(matrix);
      const description = colliderOf(RAPIER, shape).setTranslation(...position).setRotation(rotation);
      if (isTrigger) {
        description.setSensor(true).setDensity(0).setActiveEvents(RAPIER.ActiveEvents.COLLISION_EVENTS);
        description.setActiveCollisionTypes(RAPIER.ActiveCollisionTypes.DEFAULT | RAPIER.ActiveCollisionTypes.KINEMATIC_FIXED);
      }
      this.#owners.set(world.createCollider(description, this.bodies.get(body)).handle, owner);
    }
    for (const [entity, body] of this.bodies) {
      const colliders = Array.from({ length: body.numColliders() }, (_, index) => body.collider(index));
      const solid = colliders.filter((each) => !each.isSensor());
      const volume = solid.reduce((sum, each) => sum + each.volume(), 0);
      for (const each of solid) each.setDensity((entity.extensions[BODY].motion.mass ?? 1) / volume);
    }
  }

  entityOf(collider) {
    return this.#owners.get(collider.handle) ?? null;
  }

  step(seconds, onTrigger) {
    for (const [{ object }, body] of this.bodies) {
      if (!body.isKinematic()) continue;
      object.updateWorldMatrix(true, false);
      const { position, rotation } = placeOf(object.matrixWorld);
      body.setNextKinematicTranslation(position);
      body.setNextKinematicRotation(rotation);
    }
    this.world.timestep = seconds;
    this.world.step(this.#events);
    for (const [{ object }, body] of this.bodies) {
      if (!body.isDynamic() || body.isSleeping()) continue;
      const place = { position: new THREE.Vector3().copy(body.translation()), rotation: new THREE.Quaternion() };
      const { x, y, z, w } = body.rotation();
      place.rotation.set(x, y, z, w);
      const local = placeOf(rigid(place).premultiply(object.parent.matrixWorld.clone().invert()));
      object.position.copy(local.position);
      object.quaternion.copy(local.rotation);
    }
    this.#events.drainCollisionEvents((first, second, entered) => {
      const pair = [first, second].map((handle) => this.world.getCollider(handle));
      for (const [sensor, other] of [pair, pair.toReversed()]) {
        if (sensor?.isSensor() && this.entityOf(sensor)) onTrigger?.(this.entityOf(sensor), other, entered);
      }
    });
  }
}
