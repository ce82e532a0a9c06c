#include "preview/lettering.h"

#include <string.h>

// Each glyph is pen strokes, parted by spaces. A point is two digits: x from 0 to 4, then y, with
// the baseline at 2, small letters up to 7 and digits up to 9. A point after ~ is the control
// point of a quadratic curve.
// clang-format off
static const char *const GLYPHS[128] = {
    ['0'] = "29~494645~4222~020506~0929", ['1'] = "182922 1242",
    ['2'] = "08~1929~4947~46350242",      ['3'] = "08~1929~4948~4626~4644~4222~1203",
    ['4'] = "32390444",                   ['5'] = "49190626~4644~4222~1203",
    ['6'] = "39~0904~0222~4244~4626~0604", ['7'] = "094912",
    ['8'] = "26~0608~0929~4948~4626~0604~0222~4244~4626",
    ['9'] = "12~4247~4929~0907~0525~4547",
    ['a'] = "1727~474542 4525~0503~0222~3243", ['b'] = "0902 06~1727~474544~422202",
    ['c'] = "4727~070504~022242",         ['d'] = "494222~020405~072747",
    ['e'] = "044445~4727~070504~022232",  ['f'] = "49~292722 0747",
    ['g'] = "4222~020405~07274742~402010", ['h'] = "0902 06~1727~474542",
    ['i'] = "172722 1232 2929",           ['j'] = "173732~3010 3939",
    ['k'] = "0902 3704 1542",             ['l'] = "192924~2242",
    ['m'] = "020737~474542 2722",         ['n'] = "0702 06~1727~474542",
    ['o'] = "27~474544~4222~020405~0727", ['p'] = "000727~474544~422202",
    ['q'] = "404727~070504~022242",       ['r'] = "1712 15~2747",
    ['s'] = "3727~0706~0525~4443~422202", ['t'] = "1914~1232 0737",
    ['u'] = "0704~0222~3243 4742",        ['v'] = "072247",
    ['w'] = "0712263247",                 ['x'] = "0742 4702",
    ['y'] = "0722 4722~1000",             ['z'] = "07470242",
    ['.'] = "2222", ['-'] = "1535", ['+'] = "0545 2327", ['_'] = "0141", [' '] = "",
    ['='] = "0444 0646", [','] = "2211", [':'] = "2323 2626", ['/'] = "0249",
    ['*'] = "2428 0547 0745",
};
// clang-format on
static const char UNKNOWN_GLYPH[] = "0207474202";

enum { BASELINE = 2, DIGIT_HEIGHT = 7, ADVANCE = 6, CURVE_STEPS = 6, MAX_SEGMENTS = 64 };
static const double PEN_RADIUS = 0.45;

typedef struct outline {
    int count;
    ens_d2 from[MAX_SEGMENTS], to[MAX_SEGMENTS];
} outline;

static ens_d2 read_point(const char **text) {
    const ens_d2 point = d2((*text)[0] - '0', (*text)[1] - '0' - BASELINE);
    *text += 2;
    return point;
}

static ens_d2 between(ens_d2 a, ens_d2 b, double t) { return d2_add(a, d2_scale(d2_sub(b, a), t)); }

static void line_to(outline *shape, ens_d2 *pen, ens_d2 point) {
    shape->from[shape->count] = *pen;
    shape->to[shape->count++] = *pen = point;
}

static void trace_glyph(unsigned char letter, outline *shape) {
    if (letter >= 'A' && letter <= 'Z')
        letter += 'a' - 'A';
    const char *text =
        letter < ENS_COUNT(GLYPHS) && GLYPHS[letter] ? GLYPHS[letter] : UNKNOWN_GLYPH;
    shape->count = 0;
    while (*text) {
        ens_d2 pen = read_point(&text);
        while (*text && *text != ' ') {
            if (*text != '~') {
                line_to(shape, &pen, read_point(&text));
                continue;
            }
            text++;
            const ens_d2 start = pen, control = read_point(&text), end = read_point(&text);
            for (int step = 1; step <= CURVE_STEPS; step++) {
                const double t = (double)step / CURVE_STEPS;
                line_to(shape, &pen,
                        between(between(start, control, t), between(control, end, t), t));
            }
        }
        text += *text == ' ';
    }
}

static double distance_to(const outline *shape, ens_d2 point) {
    double nearest = INFINITY;
    for (int i = 0; i < shape->count; i++) {
        const ens_d2 along = d2_sub(shape->to[i], shape->from[i]);
        const ens_d2 offset = d2_sub(point, shape->from[i]);
        const double squared = d2_dot(along, along);
        const double t = squared > 0 ? ens_clamp(d2_dot(offset, along) / squared, 0, 1) : 0;
        nearest = fmin(nearest, d2_length(d2_sub(offset, d2_scale(along, t))));
    }
    return nearest;
}

int ens_text_width(const char *text, int size) {
    return (int)strlen(text) * ADVANCE * size / DIGIT_HEIGHT;
}

void ens_draw_text(ens_canvas *canvas, const char *text, int x, int baseline, int size,
                   ens_ink ink) {
    const double unit = (double)size / DIGIT_HEIGHT;
    for (int i = 0; text[i]; i++) {
        outline shape;
        trace_glyph((unsigned char)text[i], &shape);
        const int left = x + (int)lrint((i * ADVANCE + 1) * unit);
        for (int down = -size - size / 3; down <= size / 2; down++)
            for (int across = -size / 3; across <= size; across++) {
                const double gap = distance_to(&shape, d2(across / unit, -down / unit));
                ens_canvas_blend(canvas, left + across, baseline + down, ink,
                                 (float)ens_clamp((PEN_RADIUS - gap) * unit + 0.5, 0, 1));
            }
    }
}
