#!/usr/bin/env bash
# Remakes the picture of docs/chop-motion.md.
source docs/pictures/scratch.sh
ensue demo herbs --quiet --frames 122 --tiles 1 --size 720x405 \
    -o "$images/chop/herbs.png"
