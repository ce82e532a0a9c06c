# yaml-language-server: $schema=../docs/shot.schema.json
# A red onion is slit both ways and diced.
version: 1
demo: onion
effects:
  - chop:
      food: Onion
      knife: Knife
      collider: Board
      kerf: 0.0005
      bounce: 0
      overrides:
        Board: {friction: 1}
pictures:
  size: 512x288
outputs: [out/onion.glb, out/onion.gif]
