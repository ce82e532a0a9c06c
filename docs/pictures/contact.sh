#!/usr/bin/env bash
# Remakes docs/images/contact. Run it from the root; names of pictures limit it to those.
set -euo pipefail
exec /usr/bin/python3 -B docs/pictures/contact.py "$@"
