# yaml-language-server: $schema=../docs/shot.schema.json
# A hamster of clay cracks wherever the floor and a hand squash it.
version: 1
demo: contact
frames: 0-56
effects:
  - contact:
      skin: Hamster
      collider: Hand
      ground: 0
  - plates:
      skin: Hamster
      preset: clay
      ground: 0
pictures:
  quality: draft
  size: 480x360
outputs: out/contact-then-plates.gif
