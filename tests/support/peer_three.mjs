// Usage: node peer_three.mjs NODE_FOLDER JOBS.json
// Plays each job's file in three.js, and saves the triangles that show at each of its frames.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [folder, jobs] = process.argv.slice(2);
const load = (path) => import(pathToFileURL(`${folder}/node_modules/three/${path}`));
const THREE = await load("build/three.module.js");
const { GLTFLoader } = await load("examples/jsm/loaders/GLTFLoader.js");

// Node cannot decode pictures.
const blankTextures = () => ({ name: "blank", loadTexture: async () => new THREE.Texture() });

function shownTriangles(scene) {
    const values = [];
    const point = new THREE.Vector3();
    scene.updateMatrixWorld(true);
    scene.traverseVisible((mesh) => {
        const determinant = mesh.matrixWorld.determinant();
        if (!mesh.isMesh || (determinant === 0 && !mesh.isSkinnedMesh))
            return;
        const { index } = mesh.geometry;
        const order = determinant < 0 ? [0, 2, 1] : [0, 1, 2]; // as its renderer turns them
        for (let first = 0; first < index.count; first += 3)
            for (const corner of order) {
                mesh.getVertexPosition(index.getX(first + corner), point);
                values.push(...point.applyMatrix4(mesh.matrixWorld));
            }
    });
    return new Float32Array(values);
}

for (const job of JSON.parse(readFileSync(jobs))) {
    const bytes = new Uint8Array(readFileSync(job.path)).buffer;
    const gltf = await new GLTFLoader().register(blankTextures).parseAsync(bytes, "");
    const mixer = new THREE.AnimationMixer(gltf.scene);
    job.frames.forEach((frame, i) => {
        for (const clip of gltf.animations) {
            const action = mixer.clipAction(clip).reset().setLoop(THREE.LoopOnce).play();
            action.clampWhenFinished = true;
        }
        mixer.setTime(frame / job.fps);
        writeFileSync(job.outputs[i], shownTriangles(gltf.scene));
    });
}
