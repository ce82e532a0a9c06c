// What reading and writing must agree on.
#pragma once

#define USD_SHARPEST 10         // as in Ensue
#define USD_INTERNAL "internal" // the label, and the subset, of the faces that chop made

// Custom attributes, for what USD has no place for.
#define USD_TRUE_NAME "ensue:name" // where it is no valid prim name
#define USD_TRANSMISSION "ensue:transmission"
#define USD_ALPHA "ensue:alpha" // where transmission has lowered the opacity
