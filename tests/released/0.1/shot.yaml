# Every key of a shot file's top level but `demo`, and every kind of value.
version: 1
inputs: [worm.ensue]
clip: all
loop: true
fps: 24
unit: 1
up: y
frames: 1-2
samples: 2
seed: 7
rest: bind
start: 0
gravity: [0, -9.5, 0]
wind: [0.5, 0, 0]
time-scale: 0.5
subdivide: 0
effects:
  - contact:
      skin: &body Worm
      collider: [Ball, "Clea*"]
      bulge: {0: 0.5, 2: 1.5}
      bulge-map: 0.75
      keep-volume: true
      overrides:
        Ball: {softness: 0.25}
  - chop:
      food: *body
      knife: Cleaver
      direction: [0, -1, 0]
      inside: plain
      until: cut
  - plates:
      skin: Ball
      preset: bronze
      count: [4, 6]
      seed: 3
  - liquid:
      name: coat
      character: Cleaver
      preset: honey
      voxel: 0.2
      detail: 1
      preroll: 0
      viscosity: {0: 10, 2: 20}
      wind: [1, 0, 0]
object: [Worm, Ball, Liquid]
result-only: true
outputs: ["out/a.##.ply", out/a.png]
report: out/report.json
pictures: {size: 96x48, quality: draft, view: top, zoom: 1.5, color: piece}
cache: kept
farm: {partition: short, account: film, cpus: 2, memory: 0.5, time: 10, frames-per-task: 4,
       simulation-cpus: 4, simulation-memory: 2, simulation-time: 60}
