# yaml-language-server: $schema=../docs/shot.schema.json
# An apple on a spit is peeled in one ribbon.
version: 1
demo: apple
effects:
  - chop:
      food: Apple
      knife: Knife
      curl: 0
outputs: [out/apple.glb, out/apple.gif]
