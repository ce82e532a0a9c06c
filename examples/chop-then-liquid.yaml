# yaml-language-server: $schema=../docs/shot.schema.json
# Honey clings to a carrot's slices as they topple.
version: 1
demo: chop
frames: 0-72
effects:
  - chop:
      food: Carrot
      knife: Knife
      collider: Board
      overrides:
        Board: {friction: 0.04}
  - liquid:
      character: Carrot
      collider: Board
      preset: honey
      voxel: 0.003
outputs: out/chop-then-liquid.gif
