#!/usr/bin/env bash
# Remakes the pictures of docs/plates.md, or only those named. Run from the root, after ./run build.
source docs/pictures/scratch.sh
"$root/build/ensue" demo plates --frames 0 --quiet --report demo.json
"$root/build/ensue" convert out/plates-input.glb --object Horse --frames 0 --quiet -o horse.obj
# The system's Python is the one that has the distribution's Pillow.
/usr/bin/python3 "$root/docs/pictures/plates_strips.py" "$root/build/ensue" \
    "$root/docs/images/plates" "$@"
