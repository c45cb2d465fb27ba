// The renderer, and the light that a level is shown in.
import * as THREE from "three";

// Each shadow takes one of a GPU's few texture units, and each light some of its uniforms.
const [MOST_SHADOWS, MOST_LIGHTS] = [6, 48];
const TONE_MAPPINGS = { AgX: THREE.AgXToneMapping, Filmic: THREE.AgXToneMapping, "Khronos PBR Neutral": THREE.NeutralToneMapping };

export class Stage {
  camera = new THREE.PerspectiveCamera(45);
  scene = new THREE.Scene();
  overlays = new THREE.Group();
  bounds = new THREE.Sphere();
  workLight = new THREE.Group();
  #lights = [];
  #shadowed;

  constructor(canvas) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    Object.assign(this.renderer.shadowMap, { enabled: true, autoUpdate: false });
    const key = new THREE.DirectionalLight(0xffffff, 2.2);
    key.position.set(0.5, 1, 0.7);
    this.workLight.add(new THREE.HemisphereLight(0xffffff, 0x555566, 1.3), key).visible = false;
    this.setLook(["AgX", 0]);
  }

  setLook([transform, exposure]) {
    this.renderer.toneMapping = TONE_MAPPINGS[transform] ?? THREE.LinearToneMapping;
    this.renderer.toneMappingExposure = 2 ** exposure;
  }

  /** Gives whether the level has any light to be seen by. */
  show(level) {
    this.scene = new THREE.Scene().add(level.scene, this.overlays, this.workLight);
    this.scene.background = new THREE.Color(0x14161b);
    level.light(this.scene);
    level.scene.traverse((object) => {
      if (!object.isMesh) return;
      object.receiveShadow = true;
      object.castShadow = !object.material.transparent && !object.material.transmission;
    });
    this.#lights = level.scene.getObjectsByProperty("isLight", true);
    this.measure(level);
    const sky = Math.max(...(level.scene.userData.dt_world?.color ?? [0]));
    return this.#lights.length > 0 || sky > 0.1 || this.scene.children.some((each) => each.isAmbientLight);
  }

  measure(level) {
    const box = new THREE.Box3().setFromObject(level.scene);
    if (box.isEmpty()) this.bounds.set(new THREE.Vector3(), 5);
    else box.getBoundingSphere(this.bounds);
    this.renderer.shadowMap.needsUpdate = true;
  }

  /** The lights nearest to the focus shine and cast shadows. A sun's shadow covers what is around that. */
  #light(focus) {
    const distance = (light) => (light.isDirectionalLight ? -1 : focus.distanceTo(light.getWorldPosition(new THREE.Vector3())));
    const ranked = this.#lights.map((light) => [distance(light), light]).sort((a, b) => a[0] - b[0]);
    const reach = Math.min(this.bounds.radius, 2 ** Math.ceil(Math.log2(Math.max(this.camera.position.distanceTo(focus) * 1.5, 16))));
    const middle = reach < this.bounds.radius ? focus.clone().divideScalar(reach / 4).round().multiplyScalar(reach / 4) : this.bounds.center;
    const chosen = [];
    let shadows = 0;
    ranked.forEach(([, light], rank) => {
      light.layers.mask = Number(rank < MOST_LIGHTS);
      light.castShadow = light.userData.dt_shadow !== false && shadows++ < MOST_SHADOWS;
      if (!light.castShadow) return;
      chosen.push(light.id);
      const { shadow } = light;
      if (light.isDirectionalLight) {
        const { x, y, z } = middle.clone().applyMatrix4(shadow.camera.matrixWorldInverse);
        const depth = this.bounds.radius * 2;
        Object.assign(shadow.camera, { left: x - reach, right: x + reach, bottom: y - reach, top: y + reach, near: -z - depth, far: -z + depth });
        shadow.mapSize.setScalar(2048);
        shadow.normalBias = reach / 400;
        chosen.push(x.toFixed(2), y.toFixed(2), reach);
      } else {
        Object.assign(shadow.camera, { near: 0.1, far: light.distance || this.bounds.radius * 4 });
        shadow.normalBias = 0.04;
      }
      shadow.radius = 2;
      shadow.camera.updateProjectionMatrix();
    });
    const state = String(chosen.sort());
    this.renderer.shadowMap.needsUpdate ||= state !== this.#shadowed;
    this.#shadowed = state;
  }

  /** Gives whether it should be drawn again, because the shadows are not settled. */
  draw(focus, hasMoved) {
    const { camera, renderer } = this;
    const { clientWidth: width, clientHeight: height } = renderer.domElement;
    const ratio = Math.min(devicePixelRatio, 2);
    if (renderer.domElement.width !== Math.floor(width * ratio) || renderer.domElement.height !== Math.floor(height * ratio)) {
      renderer.setDrawingBufferSize(width, height, ratio);
    }
    const away = camera.position.distanceTo(this.bounds.center);
    Object.assign(camera, { aspect: width / height, near: Math.max(camera.position.distanceTo(focus) / 100, 1e-3), far: away + this.bounds.radius * 2 });
    camera.updateProjectionMatrix();
    const before = this.#shadowed;
    this.#light(focus);
    renderer.shadowMap.needsUpdate ||= hasMoved;
    renderer.render(this.scene, camera);
    return before !== this.#shadowed;
  }
}
