#!/usr/bin/env bash
# Remakes the pictures of docs/contact.md, or only those named.
source docs/pictures/scratch.sh
helper contact "$images/contact" "$@"
