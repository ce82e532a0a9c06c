# yaml-language-server: $schema=../docs/shot.schema.json
# A monster of running tar roars and swipes, and its face stays crisp.
version: 1
demo: liquid
effects:
  - liquid:
      character: Monster
      morph: _MORPH
      ground: 0
      voxel: 0.028
      emission: 0.007
      simplify: 4
pictures:
  size: 384x384
  quality: draft
outputs: [out/liquid.glb, out/liquid.gif]
