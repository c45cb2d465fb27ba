// A person who walks against a level's colliders.
import * as THREE from "three";
import { touches, wayOut } from "./colliders.js";

const [RADIUS, STAIR, EYES, SPEED, JUMP, GRAVITY] = [0.35, 0.55, 1.6, 4, 5.5, 16];
// The body is balls at these heights. No step is so long that it could pass through a wall.
const [BALLS, STEP_SECONDS] = [[RADIUS, 0.9, 1.45], 1 / 120];
const KEYS = { KeyW: [0, -1], ArrowUp: [0, -1], KeyS: [0, 1], ArrowDown: [0, 1], KeyA: [-1, 0], ArrowLeft: [-1, 0], KeyD: [1, 0], ArrowRight: [1, 0] };
const UP = new THREE.Vector3(0, 1, 0);

/** Where a walk can start, the likeliest first. */
export function spawns(level) {
  const isStart = (entity) => [entity.name, ...entity.tags].some((word) => /player|spawn|start/i.test(word));
  const found = level.entities.filter((entity) => entity.extras.dt_marker || entity.tags.includes("player-start"));
  return found.sort((a, b) => isStart(b) - isStart(a)).slice(0, 50);
}

export class Walker {
  feet = new THREE.Vector3();
  look = new THREE.Euler(0, 0, 0, "YXZ");
  held = new Set();
  #start = new THREE.Vector3();
  #rise = 0;
  #ground = 0;
  #isOnGround = false;
  #inside = new Set();

  /** `onTrigger` gets a trigger's name, and whether it was entered or left. */
  constructor(onTrigger) {
    this.onTrigger = onTrigger;
  }

  /** With a `turn`, it faces that way: an unturned marker faces Blender's +Y. */
  startAt(point, turn) {
    if (turn) this.look.set(0, new THREE.Euler().setFromQuaternion(turn, "YXZ").y, 0);
    this.#start.copy(point);
    this.feet.copy(point).y += 0.1;
    this.#rise = 0;
  }

  turn(across, down) {
    this.look.y -= across / 250;
    this.look.x = THREE.MathUtils.clamp(this.look.x - down / 250, -1.5, 1.5);
  }

  update(seconds, colliders, camera, lowest) {
    const way = new THREE.Vector3();
    for (const [x, z] of [...this.held].map((code) => KEYS[code] ?? [0, 0])) way.add({ x, y: 0, z });
    way.applyAxisAngle(UP, this.look.y).setLength(this.held.has("ShiftLeft") ? 2 * SPEED : SPEED);
    const near = colliders.around(this.feet, 2 + seconds * (2 * SPEED + Math.abs(this.#rise) + GRAVITY * seconds));
    const isEmpty = !colliders.all.some(({ isTrigger }) => !isTrigger);
    for (let left = seconds; left > 0; left -= STEP_SECONDS) this.#step(Math.min(left, STEP_SECONDS), way, near, isEmpty);
    if (this.feet.y < lowest - 10) this.startAt(this.#start);
    camera.position.copy(this.feet).y += EYES;
    camera.quaternion.setFromEuler(this.look);
  }

  #step(seconds, way, near, isEmpty) {
    this.#rise = this.#isOnGround && this.held.has("Space") ? JUMP : Math.max(this.#rise - GRAVITY * seconds, -30);
    this.feet.addScaledVector(way, seconds).y += this.#rise * seconds;
    // A level without colliders gets a floor where the walk starts.
    this.#isOnGround = isEmpty && this.feet.y <= this.#start.y;
    if (this.#isOnGround) this.feet.y = this.#start.y;
    const [inside, wanted] = [new Set(), this.feet.clone()];
    for (const collider of near) {
      for (const height of BALLS) {
        const center = this.feet.clone().addScaledVector(UP, height);
        if (collider.box.distanceToPoint(center) >= RADIUS) continue;
        if (!collider.isTrigger) this.#leave(wayOut(collider, center, RADIUS));
        else if (touches(collider, center, RADIUS)) inside.add(collider.owner.name);
      }
    }
    if (this.#isOnGround) this.#rise = Math.min(Math.max(this.#rise, -1), this.held.has("Space") ? JUMP : 0);
    if (this.#isOnGround) this.#ground = this.feet.y;
    const isStopped = wanted.sub(this.feet).dot(way) > 1e-3;
    if (isStopped && this.#canClimb(way, near)) this.#rise = Math.max(this.#rise, SPEED);
    for (const name of inside) if (!this.#inside.has(name)) this.onTrigger(name, true);
    for (const name of this.#inside) if (!inside.has(name)) this.onTrigger(name, false);
    this.#inside = inside;
  }

  /** Whether there is room a little ahead, one stair above the last ground. */
  #canClimb(way, near) {
    const ahead = way.clone().setLength(RADIUS / 2).add(this.feet).setY(this.#ground + STAIR);
    const isFree = (collider) => collider.isTrigger || BALLS.every((height) => !wayOut(collider, ahead.clone().addScaledVector(UP, height), RADIUS));
    return Math.abs(this.feet.y - this.#ground) < STAIR && near.every(isFree);
  }

  /** On a floor or a step it goes straight up, so that it neither slides nor is stopped. */
  #leave(move) {
    if (!move?.length()) return;
    const slope = move.y / move.length();
    if (slope > 0.3) this.feet.y += Math.min(move.length() / slope, RADIUS / 4);
    else this.feet.add(move);
    this.#isOnGround ||= slope > 0.3;
    if (slope < -0.5) this.#rise = Math.min(this.#rise, 0);
  }
}
