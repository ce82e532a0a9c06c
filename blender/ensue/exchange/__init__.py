"""Moves scenes between Blender and Ensue's scene cache.

The add-on and the command line's reader both use this package, so it registers nothing and imports
nothing from outside itself.
"""
