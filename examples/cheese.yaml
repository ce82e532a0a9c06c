# yaml-language-server: $schema=../docs/shot.schema.json
# A block of cheese is grated.
version: 1
demo: cheese
effects:
  - chop:
      food: Cheese
      knife: Grater
      collider: Board
      direction: [-3, 4, 0]
pictures:
  size: 512x288
outputs: [out/cheese.glb, out/cheese.gif]
