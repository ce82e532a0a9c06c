#!/usr/bin/env bash
# Remakes the pictures of docs/shot-files.md.
source docs/pictures/scratch.sh

# still EXAMPLE FRAME SIZE
still() {
    ensue run "$root/examples/$1.yaml" --quiet --no-cache --frames "$2" --size "$3" \
        --quality good -o "$1.png"
    ffmpeg -loglevel error -y -i "$1.png" -q:v 4 "$images/shot-files/$1.jpg"
}

still contact-then-plates 43 480x360
still chop-then-liquid 48 480x360
still wedge 48 260x260
