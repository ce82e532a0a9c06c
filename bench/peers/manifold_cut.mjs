// node manifold_cut.mjs MANIFOLD.js INPUT.raw OUTPUT.raw RUNS RANGES
// Splits INPUT's first mesh by each of the others: solids that hold all that is below a sheet.
// RANGES is JSON, and gives each sheet's axis and its extent along it. See harness/meshes.py for
// the files.
import fs from 'node:fs';
import {pathToFileURL} from 'node:url';

const [modulePath, inputPath, outputPath, runCount, ranges] = process.argv.slice(2);
const library = await (await import(pathToFileURL(modulePath))).default();
library.setup();

function readSolids(path) {
  const {buffer} = new Uint8Array(fs.readFileSync(path));
  const solids = [];
  for (let at = 0; at < buffer.byteLength;) {
    const [points, triangles] = new Uint32Array(buffer, at, 2);
    const vertProperties = new Float32Array(buffer, at + 8, 3 * points);
    const triVerts = new Uint32Array(buffer, at + 8 + 12 * points, 3 * triangles);
    solids.push(new library.Manifold(new library.Mesh({numProp: 3, vertProperties, triVerts})));
    at += 8 + 12 * (points + triangles);
  }
  return solids;
}

function writeSolids(path, solids) {
  const file = fs.openSync(path, 'w');
  for (const solid of solids) {
    const {numVert, numTri, vertProperties, triVerts} = solid.getMesh();
    for (const array of [Uint32Array.of(numVert, numTri), vertProperties, triVerts])
      fs.writeSync(file, array);
  }
  fs.closeSync(file);
}

const [food, ...slabs] = readSolids(inputPath);
const cutters = JSON.parse(ranges).map((range, k) => ({...range, slab: slabs[k]}));

// The middle sheet goes first, so that each later Boolean meets half as much. Uses up `solid`.
function halve(solid, parallel) {
  const {min, max} = solid.boundingBox();
  const near = parallel.filter(({axis, low, high}) => low <= max[axis] && high >= min[axis]);
  const middle = near.length >> 1;
  let parts = [];
  if (near.length) {
    const [below, above] = solid.split(near[middle].slab);
    parts = [...halve(below, near.slice(0, middle)), ...halve(above, near.slice(middle + 1))];
  } else if (!solid.isEmpty()) {
    parts = solid.decompose();
  }
  if (solid !== food)
    solid.delete();
  return parts;
}

const runs = [];
let pieces = [];
while (runs.length < Number(runCount)) {
  pieces.forEach(piece => piece.delete());
  pieces = [food];
  const began = performance.now();
  for (const axis of new Set(cutters.map(cutter => cutter.axis))) {
    const parallel = cutters.filter(cutter => cutter.axis === axis);
    pieces = pieces.flatMap(piece => halve(piece, parallel));
  }
  runs.push((performance.now() - began) / 1000);
}
writeSolids(outputPath, pieces);
console.log('RESULT', JSON.stringify({runs}));
