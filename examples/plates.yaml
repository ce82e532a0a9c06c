# yaml-language-server: $schema=../docs/shot.schema.json
# A bronze horse comes to life and rears.
version: 1
demo: plates
effects:
  - plates:
      skin: Horse
      preset: bronze
      alive: {4: 0, 36: 1}
      collider: Plinth
pictures:
  size: 448x448
outputs: [out/plates.glb, out/plates.gif]
