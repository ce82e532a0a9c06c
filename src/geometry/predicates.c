#include "geometry/predicates.h"

__extension__ typedef unsigned __int128 unsigned_wide;

static ens_i3 difference(ens_i3 a, ens_i3 b) { return (ens_i3){a.x - b.x, a.y - b.y, a.z - b.z}; }

static ens_w3 cross(ens_i3 a, ens_i3 b) {
    return (ens_w3){(ens_wide)a.y * b.z - (ens_wide)a.z * b.y,
                    (ens_wide)a.z * b.x - (ens_wide)a.x * b.z,
                    (ens_wide)a.x * b.y - (ens_wide)a.y * b.x};
}

static ens_wide dot(const ens_w3 *a, ens_i3 b) { return a->x * b.x + a->y * b.y + a->z * b.z; }
static int sign(ens_wide value) { return (value > 0) - (value < 0); }

// The sign of `value`, a dot product with `gradient`, once the second mesh has moved.
static int shifted_sign(ens_wide value, const ens_w3 *gradient, ens_which_mesh which) {
    if (value)
        return sign(value);
    return which * sign(gradient->x ? gradient->x : gradient->y ? gradient->y : gradient->z);
}

ens_exact_plane ens_plane_through(const ens_i3 triangle[3]) {
    return (ens_exact_plane){triangle[0], cross(difference(triangle[1], triangle[0]),
                                                difference(triangle[2], triangle[0]))};
}

static ens_wide height(const ens_exact_plane *plane, ens_i3 point) {
    return dot(&plane->normal, difference(point, plane->point));
}

bool ens_is_above(const ens_exact_plane *plane, ens_i3 point, ens_which_mesh which) {
    return shifted_sign(height(plane, point), &plane->normal, which) > 0;
}

bool ens_pierces(const ens_i3 edge[2], const ens_i3 triangle[3], ens_which_mesh which,
                 double weights[3]) {
    ens_i3 along = difference(edge[1], edge[0]);
    ens_wide volumes[3];
    int first_side = 0;
    for (int k = 0; k < 3; k++) {
        ens_i3 from = triangle[(k + 1) % 3], to = triangle[(k + 2) % 3];
        ens_w3 normal = cross(along, difference(to, from));
        volumes[k] = dot(&normal, difference(edge[0], from));
        int side = shifted_sign(volumes[k], &normal, which);
        if (k > 0 && side != first_side)
            return false;
        first_side = side;
    }
    double total = (double)(volumes[0] + volumes[1] + volumes[2]);
    for (int k = 0; k < 3; k++)
        weights[k] = (double)volumes[k] / total;
    return true;
}

// How much the edge falls towards the plane's back over its length.
static ens_wide fall(const ens_i3 edge[2], const ens_exact_plane *plane) {
    return dot(&plane->normal, difference(edge[0], edge[1]));
}

double ens_crossing_share(const ens_i3 edge[2], const ens_exact_plane *plane) {
    return (double)height(plane, edge[0]) / (double)fall(edge, plane);
}

typedef struct product {
    unsigned_wide high, low;
} product;

// The 256-bit product of two magnitudes.
static product multiply(ens_wide a, ens_wide b) {
    unsigned_wide x = (unsigned_wide)(a < 0 ? -a : a), y = (unsigned_wide)(b < 0 ? -b : b);
    unsigned_wide low = (unsigned_wide)(uint64_t)x * (uint64_t)y;
    unsigned_wide middle = (x >> 64) * (uint64_t)y + (y >> 64) * (uint64_t)x + (low >> 64);
    return (product){(x >> 64) * (y >> 64) + (middle >> 64), middle << 64 | (uint64_t)low};
}

// The sign of a / b - c / d.
static int compare_ratios(ens_wide a, ens_wide b, ens_wide c, ens_wide d) {
    int first = sign(a) * sign(b), second = sign(c) * sign(d);
    if (first != second)
        return first < second ? -1 : 1;
    product left = multiply(a, d), right = multiply(c, b);
    if (left.high != right.high)
        return left.high < right.high ? -first : first;
    return first * ((left.low > right.low) - (left.low < right.low));
}

int ens_crossing_order(const ens_i3 edge[2], const ens_exact_plane *a, const ens_exact_plane *b,
                       ens_which_mesh which) {
    ens_wide fall_a = fall(edge, a), fall_b = fall(edge, b);
    int order = compare_ratios(height(a, edge[0]), fall_a, height(b, edge[0]), fall_b);
    if (!order)
        order = which * compare_ratios(a->normal.x, fall_a, b->normal.x, fall_b);
    if (!order)
        order = which * compare_ratios(a->normal.y, fall_a, b->normal.y, fall_b);
    if (!order)
        order = which * compare_ratios(a->normal.z, fall_a, b->normal.z, fall_b);
    return order;
}
