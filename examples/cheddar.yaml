# yaml-language-server: $schema=../docs/shot.schema.json
# Soft cheese gives, and its slices curl away.
version: 1
demo: cheddar
effects:
  - chop:
      food: Cheddar
      knife: Knife
      give: 0.08
      bend: 50
      curl: 35
outputs: [out/cheddar.glb, out/cheddar.gif]
