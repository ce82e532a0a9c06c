# Finds Jolt.
