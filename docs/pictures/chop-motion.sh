#!/usr/bin/env bash
# Makes the picture in docs/chop-motion.md. Run from the project's root.
source docs/pictures/scratch.sh
"$root/build/ensue" demo herbs --quiet --frames 122 --tiles 1 --size 720x405 \
    -o "$root/docs/images/chop/herbs.png"
