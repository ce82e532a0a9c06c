#!/usr/bin/env bash
# Remakes the pictures of docs/plates.md, or only those named.
source docs/pictures/scratch.sh
ensue demo plates --frames 0 --quiet --report demo.json
ensue convert out/plates-input.glb --object Horse --frames 0 --quiet -o horse.obj
helper plates_strips ensue "$images/plates" "$@"
