# yaml-language-server: $schema=../docs/shot.schema.json
# Six statues side by side: two materials, each in three sizes of plate.
version: 1
demo: plates
frames: 0-48
effects:
  - plates:
      skin: Horse
      preset: [bronze, stone]
      count: [60, 200, 600]
      alive: {4: 0, 36: 1}
pictures:
  quality: draft
  size: 240x240
outputs: out/wedge.gif
