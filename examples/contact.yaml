# yaml-language-server: $schema=../docs/shot.schema.json
# A hamster is squashed against the floor, a hand, its own paws and a jar.
version: 1
demo: contact
effects:
  - contact:
      skin: Hamster
      collider: Hand
      inside: Jar
      part: paw.*
      ground: 0
pictures:
  quality: draft
  size: 480x360
outputs: [out/contact.glb, out/contact.gif]
