#!/usr/bin/env bash
# Remakes the pictures of docs/shot-files.md. Run from the root, after ./run build.
source docs/pictures/scratch.sh
mkdir -p "$root/docs/images/shot-files"

# still EXAMPLE FRAME SIZE
still() {
    "$root/build/ensue" run "$root/examples/$1.yaml" --quiet --no-cache --frames "$2" --size "$3" \
        --quality good -o "$1.png"
    ffmpeg -loglevel error -y -i "$1.png" -q:v 4 "$root/docs/images/shot-files/$1.jpg"
}

still contact-then-plates 43 480x360
still chop-then-liquid 48 480x360
still wedge 48 260x260
