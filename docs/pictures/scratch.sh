# shellcheck shell=bash
# Sourced by the picture scripts: remembers the project's root, and moves to a temporary folder.
set -euo pipefail
export root=$PWD
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
