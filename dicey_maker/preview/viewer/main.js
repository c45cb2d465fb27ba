// The preview: joins Blender's news, the level, the cameras and the panels.
import * as THREE from "three";
import { Cameras } from "./cameras.js";
import * as clips from "./clips.js";
import { Colliders } from "./colliders.js";
import { behaviors } from "./dicey.js";
import * as entities from "./entities.js";
import * as feed from "./feed.js";
import * as loading from "./loading.js";
import * as panels from "./panels.js";
import { Stage } from "./stage.js";
import { Walker, spawns } from "./walker.js";

const { byId, press, isPressed } = panels;
const HINTS = {
  orbit: "Drag to turn · Click to inspect",
  follow: "Blender's view · Click to inspect",
  walk: "W A S D to walk · Drag to look · Space to jump",
};

const news = {};
const chosenTags = new Set();
const stage = new Stage(byId("view"));
const walker = new Walker(panels.showTrigger);
const cameras = new Cameras(stage.camera, byId("view"), walker, redraw);
const outline = new THREE.Box3Helper(new THREE.Box3(), 0xffb347);
const retired = [];
let loaded, colliders, mixer, selected, shownLayout;
let [isDue, isLoading, isLively, isLit, seconds] = [true, false, false, true, 0];

function redraw() {
  isDue = true;
}

function hear(changes) {
  Object.assign(news, changes);
  if (changes.findings) panels.showFindings(changes.findings);
  if (changes.look) stage.setLook(changes.look);
  if (changes.view && cameras.mode === "follow") cameras.follow(changes.view);
  document.querySelector("[data-mode=follow]").disabled = !news.view;
  panels.showStatus(news);
  if (changes.look || cameras.mode === "follow") redraw();
  catchUp();
}

/** Loads the latest layout, and skips those that came meanwhile. One that fails leaves the last good scene. */
async function catchUp() {
  if (isLoading || news.layout === shownLayout) return;
  [isLoading, shownLayout] = [true, news.layout];
  try {
    const { text, buffer } = await feed.fetchScene(shownLayout);
    const next = loading.outline(text, shownLayout);
    if (next.rest === loaded?.outline.rest) move(next);
    else show(await loading.load(next, buffer));
    news.isLoaded = true;
    panels.showStatus(news);
  } catch (error) {
    if (news.layout === shownLayout) panels.showStatus({ ...news, failure: `three.js cannot load it. ${error.message ?? error}` });
  }
  isLoading = false;
  redraw();
  catchUp();
}

function move(next) {
  loading.move(loaded, next);
  stage.measure(loaded.level);
  colliders?.follow(colliders.all);
  showOverlays();
}

function show(next) {
  const { level, gltf } = next;
  retired.push(stage.scene);
  const hasLight = stage.show(level);
  if (hasLight !== isLit) setWorkLight(!(isLit = hasLight));
  if (!loaded?.outline.places.length && cameras.mode === "orbit") cameras.frame(stage.bounds);
  [loaded, colliders, mixer] = [next, null, null];
  isLively = level.entities.some(({ extras }) => extras.dt_behaviors?.some(({ type }) => Object.hasOwn(behaviors, type)));
  panels.showTotals(loading.totals(next.outline.json));
  panels.showChoices(byId("spawns"), spawns(level).map(({ name }) => name));
  panels.showChoices(byId("clips"), [clips.AS_IN_BLENDER, clips.STILL, ...gltf.animations.map(({ name }) => name)]);
  byId("clips").hidden = !gltf.animations.length;
  for (const tag of chosenTags) if (!level.tagged(tag).length) chosenTags.delete(tag);
  panels.showTags(level, chosenTags, toggleTag);
  entities.showOnly(level, chosenTags, false);
  playClips();
  select(selected && level.named(selected.name));
}

const allColliders = () => (colliders ??= new Colliders(loaded.level));

function showOverlays() {
  stage.overlays.clear();
  for (const each of isPressed(byId("colliders")) && loaded ? [...allColliders().wires(), entities.marks(loaded.level)] : []) stage.overlays.add(each);
  if (selected) stage.overlays.add(outline);
  redraw();
}

function select(entity) {
  selected = entity;
  panels.showEntity(entity, { select, hide });
  showOverlays();
}

function hide(entity) {
  entity.object.visible = false;
  allColliders().ignored.add(entity);
  stage.measure(loaded.level);
  // The next change loads it all again.
  loaded.outline.rest = null;
  select(null);
}

function toggleTag(tag) {
  if (!chosenTags.delete(tag)) chosenTags.add(tag);
  entities.showOnly(loaded.level, chosenTags, true);
  stage.renderer.shadowMap.needsUpdate = true;
  redraw();
  return chosenTags.has(tag);
}

function playClips() {
  mixer?.stopAllAction();
  mixer = clips.play(loaded.gltf, byId("clips").value, news.playing);
  mixer?.setTime(seconds);
  redraw();
}

function setWorkLight(isOn) {
  press(byId("work-light"), (stage.workLight.visible = isOn));
  redraw();
}

function setMode(mode) {
  if (mode === "walk" && loaded) {
    const spawn = loaded.level.named(byId("spawns").value);
    const start = spawn?.position ?? entities.groundAt(loaded.level, cameras.orbit.target, stage.bounds);
    walker.startAt(start, spawn?.object.getWorldQuaternion(new THREE.Quaternion()));
  }
  cameras.setMode(mode);
  if (mode === "follow") cameras.follow(news.view);
  for (const button of document.querySelectorAll("[data-mode]")) press(button, button.dataset.mode === mode);
  byId("spawns").hidden = mode !== "walk" || byId("spawns").length < 2;
  const isGhost = mode === "walk" && loaded && !allColliders().all.length;
  byId("hint").textContent = HINTS[mode] + (isGhost ? " · Nothing is solid yet" : "");
  document.activeElement.blur();
  redraw();
}

const timer = new THREE.Timer();

function frame() {
  const passed = Math.min(timer.update().getDelta(), 0.25);
  const [isMoving, isWalking] = [Boolean(mixer) || isLively, loaded && cameras.mode === "walk"];
  if (!isDue && !isMoving && !isWalking) return;
  seconds += passed;
  mixer?.update(passed);
  if (isLively) loaded.level.update(passed);
  if (isMoving) colliders?.follow();
  if (isWalking) walker.update(passed, allColliders(), stage.camera, stage.bounds.center.y - stage.bounds.radius);
  if (selected) outline.box.copy(entities.boundsOf(selected));
  isDue = stage.draw(cameras.focus, isMoving);
  // Only now, so that what the new level shares with the old stays on the GPU.
  for (const scene of retired.splice(0)) loading.dispose(scene);
}

let pressedAt;
byId("view").onpointerdown = (event) => (pressedAt = event);
byId("view").onclick = (event) => {
  const isClick = Math.hypot(event.clientX - pressedAt.clientX, event.clientY - pressedAt.clientY) < 5;
  if (isClick && loaded) select(entities.under(loaded.level, stage.camera, event));
};
byId("view").onpointermove = (event) => {
  if (isLively && !event.buttons && loaded.level.withBehavior("hover").length) loaded.level.hovered = entities.under(loaded.level, stage.camera, event);
};
for (const button of document.querySelectorAll("[data-mode]")) button.onclick = () => setMode(button.dataset.mode);
byId("spawns").onchange = () => setMode("walk");
byId("clips").onchange = playClips;
byId("work-light").onclick = () => setWorkLight(!stage.workLight.visible);
byId("colliders").onclick = ({ target }) => showOverlays(press(target, !isPressed(target)));
addEventListener("resize", redraw);
addEventListener("keydown", ({ code }) => code === "Escape" && select(null));

// For the browser's console.
window.preview = { stage, walker, cameras, news, get level() { return loaded?.level; } };

setMode("orbit");
stage.renderer.setAnimationLoop(frame);
await feed.listen(hear);
panels.showStatus(Object.assign(news, { isStopped: true }));
