# shellcheck shell=bash
# Each picture script sources this, from the top of a built clone. It moves to a temporary folder,
# and puts the built program on the PATH.
set -euo pipefail
export root=$PWD images=$PWD/docs/images PATH=$PWD/build:$PATH
export PYTHONDONTWRITEBYTECODE=1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# helper NAME [ARGUMENTS] runs docs/pictures/NAME.py. The system's Python has the system's Pillow.
helper() {
    /usr/bin/python3 "$root/docs/pictures/$1.py" "${@:2}"
}
