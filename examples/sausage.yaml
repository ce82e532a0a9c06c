# yaml-language-server: $schema=../docs/shot.schema.json
# A skinned sausage is sliced as it wriggles.
version: 1
demo: sausage
effects:
  - chop:
      food: Sausage
      knife: Knife
outputs: [out/sausage.glb, out/sausage.gif]
