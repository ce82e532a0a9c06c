#include "preview/framing.h"

#include "preview/rgb.h"

static const double DEGREE = ENS_PI / 180;
static const float HALF_VIEW = 0.24f; // the tangent of half the vertical field: a portrait lens
static const float MARGIN = 1.09f;
static const float SCENERY_ALLOWANCE = 1.15f; // how much smaller scenery may make the action
static const float ORTHOGRAPHIC_DISTANCE = 30;

// The direction across the floor in which the points spread most, as an azimuth, and how much more
// they spread that way than the other.
static double find_long_axis(const ens_stage_points *points, double *elongation) {
    ens_d3 mean = {0};
    for (size_t i = 0; i < points->count; i++)
        mean = d3_madd(mean, to_d3(points->at[i]), 1 / (double)points->count);
    double xx = 0, xz = 0, zz = 0;
    for (size_t i = 0; i < points->count; i++) {
        const ens_d3 offset = d3_sub(to_d3(points->at[i]), mean);
        xx += offset.x * offset.x;
        xz += offset.x * offset.z;
        zz += offset.z * offset.z;
    }
    const double gap = hypot(zz - xx, 2 * xz);
    *elongation = gap > 0 ? sqrt((xx + zz + gap) / fmax(xx + zz - gap, gap * 1e-6)) : 1;
    return atan2(2 * xz, zz - xx) / 2;
}

ens_view ens_choose_view(const ens_subject *subject) {
    ens_box box = box_empty();
    for (size_t i = 0; i < subject->figure.count; i++)
        box = box_with(box, subject->figure.at[i]);
    const ens_v3 size = v3_sub(box.high, box.low);
    const double width = fmaxf(size.x, size.z), tallness = width > 0 ? size.y / width : 1;
    // Low things are seen from above, and things on a board from high enough to show it.
    const double lowest = subject->scenery.count ? 24 : 13;
    ens_view view = {32 * DEGREE,
                     ens_lerp(30, lowest, ens_smoothstep(0.2, 0.8, tallness)) * DEGREE};

    double elongation;
    const double axis = find_long_axis(&subject->figure, &elongation);
    // An upright figure is seen from the front, whatever it holds out.
    if (elongation < (tallness > 1.5 ? 2.5 : 1.4))
        return view;
    // Of the four three-quarter views of a long thing, the one nearest the usual.
    const double usual = 40 * DEGREE, off_axis = 58 * DEGREE;
    double best = -INFINITY;
    for (int i = 0; i < 4; i++) {
        const double azimuth = axis + (i & 1 ? off_axis : -off_axis) + (i & 2 ? ENS_PI : 0);
        if (cos(azimuth - usual) > best) {
            best = cos(azimuth - usual);
            view.azimuth = azimuth;
        }
    }
    return view;
}

// The four planes through the picture's edges, each pushed out until it holds all the points.
typedef struct frustum {
    float slope[2];          // across and up; 0 when orthographic
    float least[2], most[2]; // where the planes cross the plane of the stage's centre
    float nearest;           // depth
} frustum;

static void widen(frustum *planes, const ens_lens *lens, const ens_stage_points *points) {
    for (size_t i = 0; i < points->count; i++) {
        const ens_v3 point = points->at[i];
        const float depth = v3_dot(point, lens->forward);
        const float place[2] = {v3_dot(point, lens->right), v3_dot(point, lens->up)};
        planes->nearest = ens_minf(planes->nearest, depth);
        for (int axis = 0; axis < 2; axis++) {
            const float spread = depth * planes->slope[axis];
            planes->least[axis] = ens_minf(planes->least[axis], place[axis] + spread);
            planes->most[axis] = ens_maxf(planes->most[axis], place[axis] - spread);
        }
    }
}

// Half the height that the picture must have at the stage's centre.
static float half_height(const frustum *planes, float aspect) {
    const float width = planes->most[0] - planes->least[0],
                height = planes->most[1] - planes->least[1];
    return ens_maxf(ens_maxf(width / aspect, height) / 2, 1e-3f);
}

// Room for the floor under the action, where its shadow falls, if that costs little.
static frustum with_ground(frustum planes, const ens_lens *lens, const ens_subject *subject,
                           float aspect) {
    const float floor = ens_to_stage(&subject->space, d3(0, subject->floor, 0)).y;
    frustum wider = planes;
    for (size_t i = 0; i < subject->action.count; i++) {
        ens_v3 under = v3(subject->action.at[i].x, floor, subject->action.at[i].z);
        widen(&wider, lens, &(ens_stage_points){&under, 1});
    }
    const bool is_cheap =
        half_height(&wider, aspect) < SCENERY_ALLOWANCE * half_height(&planes, aspect);
    return is_cheap && subject->scenery.count == 0 ? wider : planes;
}

void ens_fit_lens(const ens_subject *subject, ens_view view, ens_lens *lens) {
    const double level = cos(view.elevation);
    lens->forward =
        to_v3(d3(-sin(view.azimuth) * level, -sin(view.elevation), -cos(view.azimuth) * level));
    lens->right = to_v3(d3(cos(view.azimuth), 0, -sin(view.azimuth)));
    lens->up = v3_cross(lens->right, lens->forward);
    lens->orthographic = view.orthographic;

    const float aspect = (float)lens->width / (float)lens->height;
    const float slope = view.orthographic ? 0 : HALF_VIEW / MARGIN;
    frustum planes = {{slope * aspect, slope}, {INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    if (subject->action.count == 0)
        planes = (frustum){{slope * aspect, slope}, {-1, -1}, {1, 1}};
    widen(&planes, lens, &subject->action);
    frustum with_scenery = planes;
    widen(&with_scenery, lens, &subject->scenery);
    if (half_height(&with_scenery, aspect) < SCENERY_ALLOWANCE * half_height(&planes, aspect))
        planes = with_scenery;

    planes = with_ground(planes, lens, subject, aspect);

    const float half = half_height(&planes, aspect);
    const float distance =
        view.orthographic ? ORTHOGRAPHIC_DISTANCE : ens_maxf(half / slope, 0.2f - planes.nearest);
    lens->pixel = 2 * (view.orthographic ? half * MARGIN : HALF_VIEW) / (float)lens->height;
    lens->eye = v3_scale(lens->forward, -distance);
    lens->eye = v3_madd(lens->eye, lens->right, (planes.least[0] + planes.most[0]) / 2);
    lens->eye = v3_madd(lens->eye, lens->up, (planes.least[1] + planes.most[1]) / 2);
}

static void orient(ens_lens *lens, ens_d3 forward, ens_d3 up) {
    forward = d3_length(forward) > 0 ? d3_unit(forward) : d3(0, 0, -1);
    const ens_d3 right = d3_cross(forward, up);
    lens->forward = to_v3(forward);
    lens->right = to_v3(d3_length(right) > 0 ? d3_unit(right) : d3_perpendicular(forward));
    lens->up = v3_cross(lens->right, lens->forward);
}

void ens_camera_lens(const ens_camera *camera, double time, const ens_stage_space *space,
                     ens_lens *lens) {
    const ens_affine to_world = camera->to_world(camera, time);
    orient(lens, d3_neg(to_world.z), to_world.y);
    lens->eye = ens_to_stage(space, to_world.origin);
    lens->orthographic = camera->field_of_view == 0;
    const double height =
        lens->orthographic ? camera->height / space->radius : 2 * tan(camera->field_of_view / 2);
    // A picture of another shape holds all that the camera sees.
    lens->pixel = (float)fmax(height / lens->height, height * camera->aspect / lens->width);
}

void ens_slide_lens_to(ens_lens *lens, ens_v3 target) {
    lens->eye = v3_madd(target, lens->forward, v3_dot(lens->eye, lens->forward));
}

void ens_turn_lens_to(ens_lens *lens, ens_v3 target) {
    orient(lens, to_d3(v3_sub(target, lens->eye)), to_d3(lens->up));
}
