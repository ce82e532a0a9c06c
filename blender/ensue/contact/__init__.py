"""Contact, computed live. It works in Blender's world, since the library takes any one space."""
