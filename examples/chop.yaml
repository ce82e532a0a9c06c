# yaml-language-server: $schema=../docs/shot.schema.json
# A chef's knife rocks through a carrot.
version: 1
demo: chop
effects:
  - chop:
      food: Carrot
      knife: Knife
      collider: Board
      variation: 0.35
      overrides:
        Board: {friction: 0.04}
outputs: [out/chop.glb, out/chop.gif]
