import type * as RAPIER from "@dimforge/rapier3d-compat";
import type { BufferGeometry, Intersection, Matrix4, Object3D, Scene, Vector3 } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";

/** A behavior's parameters. Each reference is its entity, or null. */
export type Behavior = { type: string } & Record<string, number | boolean | string | number[] | Entity | null>;

export class Entity {
  readonly level: Level;
  /** Move, hide or remove it. For a GPU instance it is an empty object, which the instance follows. */
  get object(): Object3D;
  /** As in Blender. three.js changes the object's own. */
  readonly name: string;
  readonly tags: string[];
  readonly extras: Record<string, any>;
  readonly extensions: Record<string, any>;
  readonly isInstance: boolean;
  get parent(): Entity | null;
  /** In the world. */
  get position(): Vector3;
  /** A curve's points, in the world. */
  get path(): { points: Vector3[]; closed: boolean } | undefined;
  behavior<T = Behavior>(type: string): T | undefined;
}

/** The built-in behaviors. Add your own before the first `update`. Each gives what runs in every frame. */
export const behaviors: Record<string, (entity: Entity, parameters: any) => (seconds: number, time: number) => void>;

export interface Collider {
  /** The fields of its entry in OMI_physics_shape, with the geometry of a hull or a mesh. */
  shape: { type: string; geometry: BufferGeometry | null } & Record<string, any>;
  isTrigger: boolean;
  /** What moves it, if anything does. */
  body: Entity | null;
  owner: Entity;
  /** Where it is in the world now. */
  matrix(): Matrix4;
}

export class Level {
  static from(gltf: GLTF): Promise<Level>;
  readonly scene: Object3D;
  readonly entities: Entity[];
  /** Set it to what the pointer is over, for the `hover` behavior. */
  hovered: Entity | null;
  /** Those with all of the tags. */
  tagged(...tags: string[]): Entity[];
  named(name: string): Entity | null;
  withBehavior(type: string): Entity[];
  /** The target of a reference among an entity's extras. */
  follow(reference: { dt_ref?: string } | null | undefined): Entity | null;
  /** The entity that a ray's hit, or an object, is part of. Only a hit tells which instance it is. */
  entityOf(found: Intersection | Object3D | null | undefined): Entity | null;
  /** Gives the scene the world's light and background, and the ambient lights. */
  light(scene: Scene): void;
  /** Runs the behaviors. */
  update(seconds: number): void;
  /** Every collider and trigger, for any physics engine. */
  colliders(): Collider[];
  /** Builds the bodies and colliders, in a new world unless one is given. */
  physics(rapier: typeof RAPIER, world?: RAPIER.World): Physics;
}

export class Physics {
  readonly world: RAPIER.World;
  readonly bodies: Map<Entity, RAPIER.RigidBody>;
  entityOf(collider: RAPIER.Collider): Entity | null;
  /** Kinematic bodies follow their objects, and the objects of dynamic ones follow those. */
  step(seconds: number, onTrigger?: (trigger: Entity, other: RAPIER.Collider, entered: boolean) => void): void;
}
