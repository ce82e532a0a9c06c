# yaml-language-server: $schema=../docs/shot.schema.json
# Mint is minced, and sticks to the knife.
version: 1
demo: herbs
effects:
  - chop:
      food: Mint*
      knife: Knife
      collider: Board
      recut: true
      hold: none
      stick-time: 0.9
      stick-size: 0.018
      detail: 0
      inside-color: [0.4, 0.62, 0.2]
pictures:
  size: 448x252
outputs: [out/herbs.glb, out/herbs.gif]
