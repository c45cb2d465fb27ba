// Reads what Dicey Maker puts into a glTF file, for three.js. The types are in dicey.d.ts.
import * as THREE from "three";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

const BODY = "OMI_physics_body";
const between = (low, high) => low + Math.random() * (high - low);

/** A node of the file, with what the artist said of it. */
export class Entity {
  constructor(level, object, node) {
    Object.assign(this, { level, object, name: node.name, extensions: node.extensions ?? {} });
    this.extras = node.extras ?? {};
    this.tags = this.extras.dt_tags ?? [];
  }

  get position() {
    return this.object.getWorldPosition(new THREE.Vector3());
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
  hovered = null;
  #time = 0;
  #byObject = new Map();
  #byId = new Map();
  #running;
  #environment;
  #shapes;

  static async from(gltf) {
    const { parser } = gltf;
    const level = Object.assign(new Level(), { scene: gltf.scene });
    const objects = await parser.getDependencies("node");
    level.entities = objects.map((object, index) => new Entity(level, object, parser.json.nodes[index]));
    for (const entity of level.entities) {
      level.#byObject.set(entity.object, entity);
      if (entity.extras.dt_id) level.#byId.set(entity.extras.dt_id, entity);
    }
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

  /** The entity that an object, such as a ray's hit, is part of. A body's mesh and shapes count as the body. */
  entityOf(object) {
    for (; object; object = object.parent) {
      const [own, above] = [this.#byObject.get(object), this.#byObject.get(object.parent)];
      const isPart = above && ["Mesh", "Shape", "Body"].some((word) => own?.name === `${above.name} ${word}`);
      if (own && !isPart) return own;
    }
    return null;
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
    return new Physics(this, this.#shapes, RAPIER, world);
  }
}

function placeOf(matrix) {
  const [position, rotation] = [new THREE.Vector3(), new THREE.Quaternion()];
  matrix.decompose(position, rotation, new THREE.Vector3());
  return { position, rotation };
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

  constructor(level, shapes, RAPIER, world) {
    this.world = world;
    this.#events = new RAPIER.EventQueue(true);
    const byObject = new Map();
    for (const entity of level.entities) {
      const motion = entity.extensions[BODY]?.motion;
      if (!motion) continue;
      const { position, rotation } = placeOf(entity.object.matrixWorld);
      const body = RAPIER.RigidBodyDesc[motion.type === "dynamic" ? "dynamic" : "kinematicPositionBased"]();
      this.bodies.set(entity, world.createRigidBody(body.setTranslation(...position).setRotation(rotation)));
      byObject.set(entity.object, entity);
    }
    for (const { object, extensions } of level.entities) {
      const { collider, trigger } = extensions[BODY] ?? {};
      const shape = shapes[(collider ?? trigger)?.shape];
      if (!shape) continue;
      let carrier = object;
      while (carrier && !byObject.has(carrier)) carrier = carrier.parent;
      const matrix = object.matrixWorld.clone();
      if (carrier) matrix.premultiply(rigid(placeOf(carrier.matrixWorld)).invert());
      const { position, rotation } = placeOf(matrix);
      const description = colliderOf(RAPIER, shape).setTranslation(...position).setRotation(rotation);
      if (trigger) {
        description.setSensor(true).setDensity(0).setActiveEvents(RAPIER.ActiveEvents.COLLISION_EVENTS);
        description.setActiveCollisionTypes(RAPIER.ActiveCollisionTypes.DEFAULT | RAPIER.ActiveCollisionTypes.KINEMATIC_FIXED);
      }
      const made = world.createCollider(description, this.bodies.get(byObject.get(carrier)));
      const isInGroup = trigger && object.parent.userData.gltfExtensions?.[BODY]?.trigger?.nodes;
      this.#owners.set(made.handle, level.entityOf(trigger ? (isInGroup ? object.parent : object) : (carrier ?? object)));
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
