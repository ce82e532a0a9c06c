#!/usr/bin/env bash
# Installs the last commit from a fresh clone and from its .deb, removes the clone with its build
# folder, and then uses both installations.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
source scripts/common.sh
install_packages python3 pkg-config groff-base

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git -c advice.detachedHead=false clone --quiet "file://$PWD" "$work/clone"
CCACHE_BASEDIR=$work/clone "$work/clone/run" package >"$work/log" || {
    cat "$work/log"
    exit 1
}
cmake --install "$work/clone/build" --prefix "$work/installed" >/dev/null
mv "$work"/clone/build/ensue_*.deb "$work/ensue.deb"
rm -rf "$work/clone"

apt-get install --simulate -qq --no-install-recommends "$work/ensue.deb" >/dev/null
dpkg-deb --extract "$work/ensue.deb" "$work/unpacked"
for prefix in "$work/installed" "$work/unpacked/usr"; do
    ENSUE_PREFIX=$prefix /usr/bin/python3 -B tests/install/check_prefix.py
done
