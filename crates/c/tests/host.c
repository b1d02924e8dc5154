// A host that traps floating-point errors, and forks after it has used threads.

#define _GNU_SOURCE
#include <assert.h>
#include <fenv.h>
#include <lanecast.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

// Enough for a build and a batch to be shared among threads.
enum { COUNT = 50000 };
static float vertices[COUNT][9], t[COUNT];
static uint32_t faces[COUNT][3];
static lanecast_ray rays[COUNT];

static void build_and_cast(void) {
    const lanecast_hits hits = {.size = sizeof hits, .t = t};
    lanecast_geometry *mesh;
    lanecast_builder *builder;
    lanecast_scene *scene;
    lanecast_hit hit;
    assert(!lanecast_geometry_triangles(vertices[0], 3 * COUNT, 0, faces[0], COUNT, &mesh));
    assert(!lanecast_builder_new(&builder));
    assert(!lanecast_builder_add(builder, mesh, NULL, NULL));
    assert(!lanecast_builder_build(builder, &scene));
    assert(!lanecast_scene_closest(scene, rays, COUNT, NULL, &hits));
    for (int i = 0; i < COUNT; i++) {
        assert(t[i] == 5);
        t[i] = 0;
    }
    assert(!lanecast_scene_closest_one(scene, rays, NULL, &hit) && hit.t == 5);
    lanecast_geometry_free(mesh);
    lanecast_builder_free(builder);
    lanecast_scene_free(scene);
}

int main(void) {
    const int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    for (int i = 0; i < COUNT; i++) {
        const float x = 4.0f * i, corners[9] = {x - 1, -1, 5, x + 1, -1, 5, x, 1, 5};
        for (int k = 0; k < 9; k++) vertices[i][k] = corners[k];
        for (int k = 0; k < 3; k++) faces[i][k] = 3 * i + k;
        rays[i] = (lanecast_ray){{x, 0, 0}, {0, 0, 1}, 0, INFINITY};
    }
    feenableexcept(traps);
    const int before = fegetexcept();
    // Each generation forks the next.
    for (int generation = 0; generation < 3; generation++) {
        int status;
        build_and_cast();
        assert(fegetexcept() == before);
        if (fork() != 0) {
            wait(&status);
            _exit(status != 0);
        }
        alarm(120);
    }
    _exit(0);
}
