// Casts a camera's rays at a ball on a floor, then shadow rays from what they hit, and draws the result.
#include <lanecast.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 64, HEIGHT = 24, COUNT = WIDTH * HEIGHT };

static void check(lanecast_status status) {
    if (status != LANECAST_OK) {
        fprintf(stderr, "lanecast: %s\n", lanecast_last_error());
        exit(1);
    }
}

static lanecast_scene *make_scene(void) {
    // Positions are read from among a vertex's other fields.
    static const struct { float position[3], uv[2]; } vertices[] = {
        {{-8, 0, -8}, {0, 0}}, {{-8, 0, 8}, {0, 1}}, {{8, 0, 8}, {1, 1}}, {{8, 0, -8}, {1, 0}}};
    static const uint32_t faces[] = {0, 1, 2, 0, 2, 3};
    static const float sphere[] = {0, 1.5f, 0, 1.25f};
    lanecast_geometry *ground, *ball;
    lanecast_builder *builder;
    lanecast_scene *scene;

    check(lanecast_geometry_triangles(vertices[0].position, 4, sizeof vertices[0], faces, 2, &ground));
    check(lanecast_geometry_spheres(sphere, 1, 0, &ball));
    check(lanecast_builder_new(&builder));
    check(lanecast_builder_add(builder, ground, NULL, NULL));
    check(lanecast_builder_add(builder, ball, NULL, NULL));
    check(lanecast_builder_build(builder, &scene));
    lanecast_geometry_free(ground);
    lanecast_geometry_free(ball);
    lanecast_builder_free(builder);
    return scene;
}

int main(void) {
    static lanecast_ray rays[COUNT];
    static float t[COUNT], points[COUNT][3];
    static uint32_t object[COUNT];
    static bool is_shaded[COUNT];
    const lanecast_hits hits = {.size = sizeof hits, .t = t, .object = object};
    const lanecast_options leaving = {.size = sizeof leaving, .flags = LANECAST_LEAVING};
    lanecast_scene *scene = make_scene();
    uint32_t checksum = 0;

    for (int i = 0; i < COUNT; i++) {
        const lanecast_ray ray = {{0, 3, 6}, {i % WIDTH - 32, 4 - 2 * (i / WIDTH), -48}, 0, INFINITY};
        rays[i] = ray;
    }
    check(lanecast_scene_hit_points(scene, rays, COUNT, NULL, &hits, points[0]));
    for (int i = 0; i < COUNT; i++) {
        const lanecast_ray ray = {{points[i][0], points[i][1], points[i][2]}, {-1, 1, 0}, 0, INFINITY};
        rays[i] = ray;
    }
    check(lanecast_scene_any(scene, rays, COUNT, &leaving, is_shaded));

    for (int i = 0; i < COUNT; i++) {
        uint32_t bits;
        memcpy(&bits, &t[i], sizeof bits);
        checksum = (checksum * 31 + bits) * 31 + is_shaded[i];
        putchar(object[i] == LANECAST_INVALID_ID ? ' ' : ".#o@"[2 * object[i] + is_shaded[i]]);
        if (i % WIDTH == WIDTH - 1) putchar('\n');
    }
    printf("checksum %lu\n", (unsigned long)checksum);
    lanecast_scene_free(scene);
    return 0;
}
