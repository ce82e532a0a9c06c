#!/usr/bin/env bash
# Remakes the pictures of docs/chop-inside.md.
source docs/pictures/scratch.sh
helper chop_inside .

# still NAME FOOD [FLAGS]: the food in quarters, with the nearest one taken away.
still() {
    ensue chop "$2.obj" quarters.obj --surfaces Sheets --until cut "${@:3}" --quiet -o cut.glb
    ensue preview cut.glb --object '*_piece[013]' --view 32,16 --tiles 1 --size 240x204 --quiet \
        -o "$images/chop/inside-$1.png"
}
for food in Apple Carrot Cheese Cucumber Lime Meat Onion Orange Tomato; do
    still "${food,}" "$food"
done
still ramp Cucumber --inside-ramp 0:0.5,0.75,0.3,0.14:0.95,0.97,0.8,0.24:0.95,0.25,0.3,1:0.85,0.1,0.2
still coarse coarse --inside-axis 0,0,1
still before coarse --inside-axis 0,0,1 --subdivide 2
still after coarse --inside-axis 0,0,1 --subdivide-pieces 2
