#!/usr/bin/env bash
# Remakes docs/images/tutorial.
source docs/pictures/scratch.sh

ensue demo plates --frames 0 -o first.ply
ensue preview out/plates-input.glb -o sheet.png --size 220x220
ensue plates out/plates-input.glb --skin Horse --preset clay --quality draft -o try.png --size 220x220
ensue plates out/plates-input.glb --skin Horse --preset clay --collider Plinth --alive 4:0,36:1 \
    -o horse.gif --save horse.yaml
ensue run horse.yaml --frames 48 --set count=60,200,600 -o counts.png --size 340x340

mkdir -p "$images/tutorial"
for name in sheet try counts; do
    ffmpeg -v error -y -i $name.png -q:v 5 "$images/tutorial/$name.jpg"
done
