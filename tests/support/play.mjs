// Plays a level with our module and Rapier, and prints what happened. Its arguments are the module and the file.
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import RAPIER from "@dimforge/rapier3d-compat";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const { Level } = await import(pathToFileURL(process.argv[2]));
await RAPIER.init();
const level = await Level.from(await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).parseAsync(new Uint8Array(fs.readFileSync(process.argv[3])).buffer, ""));
const physics = level.physics(RAPIER);
const { world } = physics;
const start = level.tagged("player-start")[0].position;
const walker = world.createRigidBody(RAPIER.RigidBodyDesc.kinematicPositionBased().setTranslation(start.x, 0.9, start.z));
const capsule = world.createCollider(RAPIER.ColliderDesc.capsule(0.5, 0.3), walker);
const controller = world.createCharacterController(0.01);
const [triggered, touched, seen] = [[], new Set(), {}];

for (let step = 0; step < 360; step++) {
  physics.step(1 / 60, (trigger, other, entered) => other === capsule && triggered.push([trigger.name, entered]));
  level.update(1 / 60);
  controller.computeColliderMovement(capsule, { x: 0.05, y: -0.02, z: 0 }, RAPIER.QueryFilterFlags.EXCLUDE_SENSORS);
  const [at, move] = [walker.translation(), controller.computedMovement()];
  walker.setNextKinematicTranslation({ x: at.x + move.x, y: at.y + move.y, z: at.z + move.z });
  for (let index = 0; index < controller.numComputedCollisions(); index++) {
    touched.add(physics.entityOf(controller.computedCollision(index).collider).tags[0]);
  }
  level.hovered = level.named("hover");
  for (const { name, object } of level.tagged("lively")) {
    (seen[name] ??= new Set()).add([...object.position, ...object.quaternion, ...object.scale, object.intensity].join());
  }
}
console.log(
  JSON.stringify({
    walker: walker.translation(),
    triggered,
    touched: [...touched].sort(),
    door: level.withBehavior("lever")[0].behavior("lever").door.name,
    patrol: level.withBehavior("enemy")[0].behavior("enemy").path.path.points.map((point) => point.toArray()),
    crate: [level.named("Crate").position.toArray(), physics.bodies.get(level.named("Crate")).mass()],
    states: Object.fromEntries(Object.entries(seen).map(([name, states]) => [name, states.size])),
    facing: level.named("look_at").object.getWorldDirection(start).toArray(),
  }),
);
