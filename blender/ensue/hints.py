"""What the parameter tables do not say: where each setting stands, and how Blender shows it.

A parameter that is named nowhere here appears in the section of the one before it.
"""

ICONS = {"chop": "MOD_EXPLODE", "contact": "MOD_SOFT", "plates": "MOD_EDGESPLIT",
         "liquid": "MOD_FLUIDSIM"}

# The pickers whose objects a result stands in for. The first is the effect's subject.
REPLACED = {"chop": ("food", "surfaces"), "contact": ("skin", "carry"),
            "plates": ("skin", "curves", "pieces"), "liquid": ("character",)}
# The picker that the other selected objects go to when an effect is added.
PARTNER = {"chop": "knife", "contact": "collider", "plates": "collider", "liquid": "collider"}

FEATURED = {"chop": ("food", "knife", "collider", "inside", "show-cuts"),
            "contact": ("skin", "collider", "strength", "bulge"),
            "plates": ("skin", "preset", "count", "rigidity", "alive"),
            "liquid": ("character", "collider", "preset", "ground", "voxel", "detail")}

# Each section's title, by the first parameter in it.
SECTIONS = {
    "chop": {"food": "Cutting", "shards": "Shattering", "detail": "Cut Faces",
             "give": "Deformation", "hold": "Falling", "recut": "Mincing", "pin": "Directing"},
    "contact": {"skin": "Colliders", "strength": "Dent", "bulge": "Bulge", "relax": "Response",
                "dent-map": "Maps", "lattice": "Lattice"},
    "plates": {"skin": "Cracks", "rigidity": "Parting", "collide": "Collisions",
               "crumble": "Crumbling", "alive": "Waking and Freezing", "thickness": "Shell"},
    "liquid": {"character": "Scale", "viscosity": "Flow", "coat": "Coat", "morph": "Morph",
               "cross-fade": "Look", "fall": "Solver"},
}
MOVED = {"contact.part": "Body Parts", "contact.show-colliders": "Body Parts"}
SHARED_SECTION = "Shot"

# Of the flags that all effects share, those that Blender does not decide.
SHARED = {"gravity", "wind", "time-scale", "subdivide", "rest", "seed", "samples", "threads"}
# Blender has its own way to do these.
LEFT_OUT = {"chop.stage", "plates.until", "contact.smooth", "contact.subdivide", "contact.rest",
            "contact.seed", "contact.samples", "contact.threads"}

# What a value is, where its type and unit do not tell.
MEANINGS = {
    "chop.inside-color": "srgb", "liquid.tint": "color",
    "chop.life-size": "real", "plates.life-size": "real", "liquid.true-size": "real",
    "contact.ground-size": "extent", "chop.edge": "points",
    "chop.inside-picture": "image", "contact.ground-map": "image",
    "contact.part": "groups", "chop.pin": "words", "chop.guide": "object",
}

# Numbers that switch something on when they are given.
OFF_UNLESS_GIVEN = {"contact.ground", "liquid.ground", "chop.give", "chop.bend", "chop.curl",
                    "chop.twist"}

LABELS = {"chop.collider": "Lands On", "contact.inside": "Container",
          "contact.show-colliders": "Ellipsoids", "plates.pieces": "Split Copy"}

# For the tooltips that would be wrong with Z up, or outside the command line.
HELP = {
    "chop.show-cuts": "Shows the edges that were found, and the surfaces that they cut along.",
    "chop.until": "With Cut, nothing is simulated: all pieces stay in place and follow the food.",
    "chop.edge": "The cutting edge as a line of points in the knife's own space, such as "
                 "0,-0.1,0, 0,0.1,0. By default it is found on the mesh.",
    "chop.inside-axis": "The way that the core runs, in world space at the rest pose. By default "
                        "the food's axis of symmetry, or its own Z if it is a ball.",
    "chop.guide": "An object whose keyframes the named piece follows.",
    "contact.skin": "What dents and bulges. An object and its children are one body; add another "
                    "for a second character.",
    "contact.part": "A vertex group that gets a fitted ellipsoid, which presses on its own skin "
                    "and on the others.",
    "contact.show-colliders": "Shows the ellipsoids that are fitted to the body parts.",
    "contact.ground-map": "A picture of the ground's heights from above, with +Y at its top.",
    "contact.ground-size": "The ground map's width and depth, and the height of white. By default "
                           "it is four times the skin's size across, and a tenth of it high.",
    "contact.dent-map": "Scales the dent over the skin.",
    "liquid.checkpoint-every": "How often a bake saves all that it needs to resume.",
    "plates.rate": "How often the plates are moved, rounded to a whole number of times a frame. "
                   "Raise it for very quick moves.",
    "plates.curves": "Curves that lie on the skin at rest and enclose the plates.",
}
