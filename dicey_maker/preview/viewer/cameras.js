// The three ways of looking: around a point, as Blender does, and through a walker's eyes.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const FIELDS_OF_VIEW = { orbit: 45, walk: 70, flat: 2 };

export class Cameras {
  mode = "orbit";
  #orbitFrom = new THREE.Vector3();

  constructor(camera, canvas, walker, onChange) {
    Object.assign(this, { camera, walker, orbit: new OrbitControls(camera, canvas) });
    this.orbit.zoomToCursor = true;
    this.orbit.addEventListener("change", onChange);
    canvas.addEventListener("pointermove", (event) => this.mode === "walk" && event.buttons && walker.turn(event.movementX, event.movementY));
    addEventListener("keydown", (event) => {
      if (this.mode !== "walk" || event.target.tagName === "SELECT") return;
      if (event.code === "Space") event.preventDefault();
      walker.held.add(event.code);
    });
    addEventListener("keyup", (event) => walker.held.delete(event.code));
    addEventListener("blur", () => walker.held.clear());
  }

  get focus() {
    return this.mode === "walk" ? this.camera.localToWorld(new THREE.Vector3(0, 0, -4)) : this.orbit.target;
  }

  frame({ center, radius }) {
    this.orbit.target.copy(center);
    this.camera.position.set(0.45, 0.75, 0.8).setLength(radius * 1.9).add(center);
    this.orbit.update();
  }

  setMode(mode) {
    const { camera, orbit } = this;
    if (mode === "walk" && this.mode !== "walk") this.#orbitFrom.copy(camera.position);
    if (mode !== "walk" && this.mode === "walk") camera.position.copy(this.#orbitFrom);
    if (this.mode === "follow") {
      // As much stays in view as there was.
      const halves = [camera.fov, FIELDS_OF_VIEW.orbit].map((angle) => Math.tan(THREE.MathUtils.degToRad(angle / 2)));
      camera.position.sub(orbit.target).multiplyScalar(halves[0] / halves[1]).add(orbit.target);
    }
    this.mode = mode;
    camera.fov = FIELDS_OF_VIEW[mode] ?? camera.fov;
    orbit.enabled = mode === "orbit";
    if (orbit.enabled) orbit.update();
  }

  /** An orthographic view is a very long lens. */
  follow({ matrix, focus, zoom, perspective }) {
    const { camera } = this;
    new THREE.Matrix4().fromArray(matrix).decompose(camera.position, camera.quaternion, new THREE.Vector3());
    this.orbit.target.fromArray(focus);
    camera.fov = perspective ? THREE.MathUtils.radToDeg(2 * Math.atan(1 / zoom)) : FIELDS_OF_VIEW.flat;
    if (perspective) return;
    camera.position.fromArray(focus);
    camera.translateZ(1 / zoom / Math.tan(THREE.MathUtils.degToRad(camera.fov / 2)));
  }
}
