// Plays a file's clips.
import * as THREE from "three";

export const [AS_IN_BLENDER, STILL] = ["Clips: as in Blender", "Clips: none"];

/** The mixer, or null if nothing plays. Without word from Blender, each thing plays the first clip that moves it. */
export function play({ scene, animations }, choice, playing) {
  const taken = new Set();
  const isFree = ({ tracks }) => tracks.every(({ name }) => !taken.has(name)) && tracks.every(({ name }) => taken.add(name));
  const isChosen = (clip) => (choice === AS_IN_BLENDER ? (playing?.includes(clip.name) ?? isFree(clip)) : clip.name === choice);
  const [mixer, chosen] = [new THREE.AnimationMixer(scene), animations.filter(isChosen)];
  for (const clip of chosen) mixer.clipAction(clip).play();
  return chosen.length ? mixer : null;
}
