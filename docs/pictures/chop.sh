#!/usr/bin/env bash
# Makes the pictures in docs/chop.md. Run from the project's root, after ./run build.
set -euo pipefail
ensue=$PWD/build/ensue
images=$PWD/docs/images/chop
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

"$ensue" demo chop --quiet -o "$images/demo.gif"

# still NAME [FLAGS]: the slices at rest, from close by.
still() {
    "$ensue" "${@:2}" --quiet --frames 96 --tiles 1 --size 400x260 --zoom 2.1 -o "$images/$1.png"
}
plain=(chop out/chop-input.glb --food Carrot --knife Knife)
still rings demo chop
still plain "${plain[@]}"
still distance "${plain[@]}" --color surface_distance
still pieces "${plain[@]}" --until cut --color piece
