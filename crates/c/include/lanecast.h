// lanecast: collision queries in batches. cbindgen writes this file from crates/c/src.
//
// Errors     A call that can fail returns a status, of which 0 is success. lanecast_last_error then
//            says what went wrong. A failed call changes no handle, and its outputs are unspecified.
// Ownership  Each handle that a call gives out is the caller's, to free once and in any order.
//            Arrays stay the caller's. No pointer to one is kept past the call.
// Pointers   NULL is an error, except for options, a column that is not wanted, an array of no rows,
//            and an argument whose name ends in _or_null. Any other pointer must be to a live handle,
//            or to as many rows as the call says. An output may overlap no other array.
// Strides    A stride is the bytes from one row to the next. 0 means that the rows are packed.
// Structs    One that starts with `size` may grow. Zero it, and set `size` to its sizeof.
// Lists      A result of unknown length takes `capacity` and `total`. The call sets *total to the
//            number of rows. If that is over the capacity, it writes no rows and returns
//            LANECAST_TOO_SMALL: make room, and call again.
// Threads    Calls that take a handle as const may run on it from any number of threads at once. A
//            call that does not needs the handle to itself. With `threads` set to 1, a call runs on
//            the caller's thread and starts no other.

#ifndef LANECAST_H
#define LANECAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// It goes up when a release adds to this header. Nothing is ever changed or taken away.
#define LANECAST_ABI_VERSION 2

// The id of no object or primitive.
#define LANECAST_INVALID_ID UINT32_MAX

// A flag: see only the objects whose mask shares a bit with `mask`.
#define LANECAST_USE_MASK 1

// A flag: do not see the objects whose group is `ignore`.
#define LANECAST_USE_IGNORE 2

// A flag: search no farther than `max_distance`.
#define LANECAST_USE_MAX_DISTANCE 4

// A flag: rays hit only front faces.
#define LANECAST_FRONT_FACES 8

// A flag: rays hit only back faces.
#define LANECAST_BACK_FACES 16

// A flag: each ray starts on a surface, and does not hit it there. For any hits, the same holds at its end.
#define LANECAST_LEAVING 32

// A flag: closed meshes have an inside. A piece wholly within one collides, and a contact frees a whole piece.
#define LANECAST_SOLID 64

// A flag: the inside of open meshes is decided by the parity of crossings, and not by the winding number.
#define LANECAST_PARITY 128

// A flag: a point that is not finite gives a miss, and not an error.
#define LANECAST_SKIP_INVALID 256

// The scene's back end, or the fastest that this CPU has.
#define LANECAST_BACKEND_AUTO 0

#define LANECAST_BACKEND_SCALAR 1

#define LANECAST_BACKEND_PORTABLE 2

#define LANECAST_BACKEND_AVX2 3

#define LANECAST_BACKEND_AVX512 4

// A good tree at a moderate cost.
#define LANECAST_QUALITY_BALANCED 0

// The quickest build.
#define LANECAST_QUALITY_FAST 1

// The quickest queries.
#define LANECAST_QUALITY_BEST 2

// A kind of clash: the two have the same surface, within the tolerance.
#define LANECAST_CLASH_DUPLICATE 0

// One lies wholly in the other.
#define LANECAST_CLASH_INSIDE 1

// One reaches into the other by more than the tolerance.
#define LANECAST_CLASH_OVERLAP 2

// They meet, and no more.
#define LANECAST_CLASH_TOUCH 3

// They are apart, and within the margin.
#define LANECAST_CLASH_NEAR 4

// A kind of volume: a row is the lowest corner and then the highest.
#define LANECAST_KIND_BOXES 0

// A kind of volume: a row is x, y, z and the radius.
#define LANECAST_KIND_SPHERES 1

// A list of a step: the pairs that overlap.
#define LANECAST_PAIRS_ALL 0

// A list of a step: those that did not overlap at the step before.
#define LANECAST_PAIRS_BEGAN 1

// A list of a step: those that overlapped then, and do not now.
#define LANECAST_PAIRS_ENDED 2

// The depth range of OpenGL.
#define LANECAST_DEPTH_MINUS_ONE_TO_ONE 0

// That of Direct3D, Metal and Vulkan.
#define LANECAST_DEPTH_ZERO_TO_ONE 1

// Reversed depth.
#define LANECAST_DEPTH_ONE_TO_ZERO 2

// A row is x, y, z and the radius.
#define LANECAST_SPHERES 1

// A row is the lowest corner and then the highest.
#define LANECAST_BOXES 2

// A row is two ends and the radius.
#define LANECAST_CAPSULES 3

// A row is the centres of the two caps, and the radius.
#define LANECAST_CYLINDERS 4

// A row is x, y, z, and the object is their convex hull.
#define LANECAST_HULL 5

// A row is a normal n and an offset d, for n.x + d = 0.
#define LANECAST_PLANES 6

// The parts of a robot, and the pairs of them to check against each other. It never changes.
typedef struct lanecast_assembly lanecast_assembly;

// Volumes with ids of the caller's choice, and the pairs of them that overlap.
typedef struct lanecast_broad_phase lanecast_broad_phase;

// The objects of a scene that is still to be built.
typedef struct lanecast_builder lanecast_builder;

// A camera in no pose. It sees from min_range to max_range along each ray, which may be 0 and INFINITY. It never changes.
typedef struct lanecast_camera lanecast_camera;

// The space within six planes. It never changes.
typedef struct lanecast_frustum lanecast_frustum;

// Primitives of one kind, copied from the caller's arrays. It never changes. Scenes hold it, and it can
// be placed against a scene as a body.
typedef struct lanecast_geometry lanecast_geometry;

// A tree of links and joints, with the pairs of links to test. It never changes. A configuration is a double for each
// joint, and `values` holds `count` of them, packed.
typedef struct lanecast_robot lanecast_robot;

// Objects that are ready for queries. Only lanecast_scene_apply changes it.
typedef struct lanecast_scene lanecast_scene;

// A scene that can change, in double coordinates. It picks origins so that float blurs nothing, and a query
// builds whatever has changed. It gives the results of Rust's World, Python's Scene and the program.
typedef struct lanecast_world lanecast_world;

// LANECAST_OK, or one of the failures that follow it. Later releases may add others.
typedef int32_t lanecast_status;

// For a miss, t is INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero. uv has the weights of a
// triangle's second and third corners. The normal is of length 1, and points to the front.
// `front` says that the ray struck that side, or entered a solid.
typedef struct lanecast_hit {
    float t;
    uint32_t object;
    uint32_t primitive;
    float uv[2];
    float normal[3];
    bool front;
} lanecast_hit;

// Zero in any field but `size`, or NULL for the whole, means the default. Every call takes `threads`,
// `backend` and `quality`. Any other option is an error in a call that is not listed for it here.
// Flags are shown without `LANECAST_`. `mask`, `ignore` and `max_distance` each need their `USE_` flag too.
//
// ```text
// Any query on a scene or world   mask, ignore
// A batch on one                  masks, ignore_each, stride_bytes
// Rays                            FRONT_FACES, BACK_FACES, LEAVING; on a scene, accept, accept_each
// Closest points, distances       max_distance; SKIP_INVALID, except on a grid
// Signed distances, inside        PARITY; SKIP_INVALID, except on a grid; max_distance for the first
// Collisions                      margin, SOLID
// Clearances                      max_distance
// Overlaps, contacts              margin, SOLID, limit
// Casts, slides, robot motions    margin
// Clashes                         margin, limit, tolerance, between
// An assembly with no scene       stride_bytes, and those of collisions or clearances
// Self-intersections              limit
// A new broad phase               limit
// Pairs, a broad phase's query    stride_bytes, limit; mask for the query
// Frustum culling                 stride_bytes
// ```
typedef struct lanecast_options {
    size_t size;
    uint32_t flags;
    // 0 means one for each core.
    uint32_t threads;
    uint32_t backend;
    // That of the trees which the call builds.
    uint32_t quality;
    uint32_t mask;
    uint32_t ignore;
    // A mask for each ray, point, sweep or pose.
    const uint32_t *masks;
    // A group to ignore for each of them.
    const uint32_t *ignore_each;
    // Bodies and objects that are at most this far apart count as touching.
    float margin;
    float max_distance;
    // The most pairs, contacts or clashes that a call may find.
    size_t limit;
    // That of the rays, points, sweeps, poses or volumes.
    size_t stride_bytes;
    // Says whether a ray's hit counts. It is called with `user`, from any thread of the call, in no set
    // order, and for some hits more than once. It must not throw or longjmp.
    bool (*accept)(const struct lanecast_hit *hit, void *user);
    void *user;
    // As `accept`, with the index of the ray in its call. If both are set, a hit must pass both.
    bool (*accept_each)(size_t ray, const struct lanecast_hit *hit, void *user);
    // A clash that overlaps by no more than this is a touch.
    float tolerance;
    // Only the clashes that have an object in each of these two lists of ids are found. NULL with a count of 0 is
    // an empty list, unless both are.
    const uint32_t *between[2];
    size_t between_counts[2];
} lanecast_options;

// The points origin + t * direction, from t_min to t_max. The direction may have any length. A ray with
// no direction, a NaN or an empty range misses, and is no error.
typedef struct lanecast_ray {
    float origin[3];
    float direction[3];
    float t_min;
    float t_max;
} lanecast_ray;

// Columns for fields of lanecast_hit: two numbers a row in uv, and three in normal. Any but t may be NULL.
typedef struct lanecast_hits {
    size_t size;
    float *t;
    uint32_t *object;
    uint32_t *primitive;
    float *uv;
    float *normal;
} lanecast_hits;

// Columns, each of which may be NULL: three numbers a row in point and normal, and two in uv. Where nothing
// is found, the distance is INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero.
typedef struct lanecast_closest_points {
    size_t size;
    float *distance;
    uint32_t *object;
    uint32_t *primitive;
    float *point;
    float *uv;
    float *normal;
} lanecast_closest_points;

// A sphere whose centre moves from start to end. With a restitution of 0 it slides along what it meets, and
// with 1 it bounces.
typedef struct lanecast_sweep {
    float start[3];
    float end[3];
    float radius;
    float restitution;
} lanecast_sweep;

// Columns, each of which may be NULL. t is from 0 to 1. The last four have three numbers a row: the point and
// normal of the contact, and the sphere's end and movement once it has slid or bounced. For a free sweep, t is
// INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero.
typedef struct lanecast_impacts {
    size_t size;
    float *t;
    uint32_t *object;
    uint32_t *primitive;
    float *point;
    float *normal;
    float *end;
    float *velocity;
} lanecast_impacts;

// The rotation is a quaternion x, y, z, w of any length but 0.
typedef struct lanecast_pose {
    float position[3];
    float rotation[4];
} lanecast_pose;

// Columns, each of which may be NULL. point is on the scene and body_point on the body, each with three numbers a
// row. Where nothing is found, the distance is INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero.
typedef struct lanecast_clearances {
    size_t size;
    float *distance;
    uint32_t *object;
    uint32_t *primitive;
    uint32_t *body_primitive;
    float *point;
    float *body_point;
    // That of an assembly.
    uint32_t *body_part;
} lanecast_clearances;

// Columns, each of which may be NULL: three numbers a row in point and normal. Moving the body by the depth along
// the normal frees that pair of primitives. For a gap, the depth is negative.
typedef struct lanecast_contacts {
    size_t size;
    float *depth;
    uint32_t *object;
    uint32_t *primitive;
    uint32_t *body_primitive;
    float *point;
    float *normal;
} lanecast_contacts;

// Columns, each of which may be NULL: three numbers a row in point and normal. t is from 0 to 1. For a free cast,
// it is INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero.
typedef struct lanecast_body_hits {
    size_t size;
    float *t;
    uint32_t *object;
    uint32_t *primitive;
    uint32_t *body_primitive;
    float *point;
    float *normal;
} lanecast_body_hits;

// Columns, each of which may be NULL. position has three numbers a row. normals has twelve: the normals of up to
// four surfaces that the body slid on, and then zeros. stuck is true for a body that starts in something and
// has no free way out.
typedef struct lanecast_slides {
    size_t size;
    float *position;
    float *normals;
    bool *stuck;
} lanecast_slides;

// Columns, each of which may be NULL. objects has two ids a row, the lower first, and points has the x, y, z of the
// nearest point of each. nested says that they do not touch, and a piece of one is inside the other. depth is
// negative for a gap, and primitives has one of each object. With objects alone, a search is several times as quick.
typedef struct lanecast_clashes {
    size_t size;
    uint32_t *objects;
    float *distance;
    float *points;
    bool *nested;
    uint32_t *kind;
    float *depth;
    uint32_t *primitives;
} lanecast_clashes;

// lanecast_ray, in doubles.
typedef struct lanecast_world_ray {
    double origin[3];
    double direction[3];
    double t_min;
    double t_max;
} lanecast_world_ray;

// lanecast_closest_points, with positions in doubles. Where nothing is found, the point is INFINITY too.
typedef struct lanecast_world_nearest {
    size_t size;
    float *distance;
    uint32_t *object;
    uint32_t *primitive;
    double *point;
    float *uv;
    float *normal;
} lanecast_world_nearest;

// lanecast_sweep, in doubles.
typedef struct lanecast_world_sweep {
    double start[3];
    double end[3];
    double radius;
    double restitution;
} lanecast_world_sweep;

// lanecast_impacts, with positions in doubles. A free sweep has a point of NAN, and keeps its end and movement.
typedef struct lanecast_world_impacts {
    size_t size;
    float *t;
    uint32_t *object;
    uint32_t *primitive;
    double *point;
    float *normal;
    double *end;
    float *velocity;
} lanecast_world_impacts;

// The rotation is a quaternion x, y, z, w of any length but 0.
typedef struct lanecast_world_pose {
    double position[3];
    double rotation[4];
} lanecast_world_pose;

// Columns, each of which may be NULL, for results that name a pair of primitives. point is on the world. Where
// nothing is found, the value is INFINITY and the ids are LANECAST_INVALID_ID.
typedef struct lanecast_world_touches {
    size_t size;
    // A clearance's distance, a contact's depth, or a cast's t.
    float *value;
    uint32_t *object;
    uint32_t *primitive;
    uint32_t *body_primitive;
    double *point;
    // Only clearances write it.
    double *body_point;
    // Only contacts and casts write it.
    float *normal;
} lanecast_world_touches;

// lanecast_slides, with positions in doubles.
typedef struct lanecast_world_slides {
    size_t size;
    double *position;
    float *normals;
    bool *stuck;
} lanecast_world_slides;

// lanecast_clashes, with positions in doubles.
typedef struct lanecast_world_clash_list {
    size_t size;
    uint32_t *objects;
    float *distance;
    double *points;
    bool *nested;
    uint32_t *kind;
    float *depth;
    uint32_t *primitives;
} lanecast_world_clash_list;

// Points from low to high, both included, with so many along each axis. A result has a value for each, and z varies
// fastest.
typedef struct lanecast_grid {
    double low[3];
    double high[3];
    size_t shape[3];
} lanecast_grid;

// Columns, each of which may be NULL, with a row for each link of each configuration. distance is negative in a
// collision. gradient has a number for each joint. Where nothing is found, distance is INFINITY and gradient is zero.
typedef struct lanecast_link_clearances {
    size_t size;
    float *distance;
    uint32_t *object;
    double *point;
    double *body_point;
    float *gradient;
} lanecast_link_clearances;

#define LANECAST_OK 0

// A null pointer, a bad count or option, or an id that is not in use.
#define LANECAST_INVALID_ARGUMENT 1

// A shape that is not finite or is inside out, or an index that is out of range.
#define LANECAST_INVALID_GEOMETRY 2

// The input or the result is past a stated limit.
#define LANECAST_LIMIT_EXCEEDED 3

// This CPU lacks the back end, or the threads could not be started.
#define LANECAST_UNAVAILABLE 4

// The query is not offered for this geometry.
#define LANECAST_UNSUPPORTED 5

#define LANECAST_OUT_OF_MEMORY 6

// A list has more rows than its capacity.
#define LANECAST_TOO_SMALL 7

// A fault in lanecast. Please report it.
#define LANECAST_INTERNAL_ERROR 8

// A file could not be read, is broken, or is of a kind that is not read.
#define LANECAST_BAD_FILE 9

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's LANECAST_ABI_VERSION. It has all that a header with this or a lower one declares.
uint32_t lanecast_abi_version(void);

// The library's release, such as "0.2.0". The text is never freed.
const char *lanecast_version(void);

// What went wrong in this thread's last failed call, in UTF-8; empty if none has failed. The text is the
// library's, and lasts until the thread's next failure.
const char *lanecast_last_error(void);

// A mesh. A vertex is x, y, z. A face is three indices, anticlockwise from the front, and faces are packed.
lanecast_status lanecast_geometry_triangles(const float *vertices,
                                            size_t vertex_count,
                                            size_t stride_bytes,
                                            const uint32_t *faces,
                                            size_t face_count,
                                            struct lanecast_geometry **out);

// A row is x, y, z and the radius.
lanecast_status lanecast_geometry_spheres(const float *spheres,
                                          size_t count,
                                          size_t stride_bytes,
                                          struct lanecast_geometry **out);

// A row is the lowest corner and then the highest.
lanecast_status lanecast_geometry_boxes(const float *boxes,
                                        size_t count,
                                        size_t stride_bytes,
                                        struct lanecast_geometry **out);

// A row is two ends and the radius.
lanecast_status lanecast_geometry_capsules(const float *capsules,
                                           size_t count,
                                           size_t stride_bytes,
                                           struct lanecast_geometry **out);

// A row is the centres of two caps and the radius.
lanecast_status lanecast_geometry_cylinders(const float *cylinders,
                                            size_t count,
                                            size_t stride_bytes,
                                            struct lanecast_geometry **out);

// A row is a, b, c, d, for the plane ax + by + cz + d = 0.
lanecast_status lanecast_geometry_planes(const float *planes,
                                         size_t count,
                                         size_t stride_bytes,
                                         struct lanecast_geometry **out);

// The convex hull of any points, each x, y, z.
lanecast_status lanecast_geometry_hull(const float *points,
                                       size_t count,
                                       size_t stride_bytes,
                                       struct lanecast_geometry **out);

// Terrain, from packed rows of heights. Sample [i, j] is at x = j * dx, y = i * dy, with z up. Each cell is the
// triangles 2 * (i * (columns - 1) + j) and the next, split from [i, j] to [i + 1, j + 1]. One with a NaN corner is a hole.
lanecast_status lanecast_geometry_height_field(const float *heights,
                                               size_t rows,
                                               size_t columns,
                                               float dx,
                                               float dy,
                                               struct lanecast_geometry **out);

// Builds its tree now, and not in the first call that needs it.
lanecast_status lanecast_geometry_build_tree(const struct lanecast_geometry *geometry,
                                             const struct lanecast_options *options);

// Builders and scenes that hold it are not affected.
void lanecast_geometry_free(struct lanecast_geometry *geometry_or_null);

// An empty builder.
lanecast_status lanecast_builder_new(struct lanecast_builder **out);

// A builder with a scene's objects and options. Building it costs only what is changed, and leaves
// that scene as it is.
lanecast_status lanecast_scene_edit(const struct lanecast_scene *scene, struct lanecast_builder **out);

// Sets the threads and quality of its builds, and the back end of its scenes.
lanecast_status lanecast_builder_set_options(struct lanecast_builder *builder,
                                             const struct lanecast_options *options);

// Adds an object, and gives its id. With a matrix, even the identity, it is an instance, which shares
// the geometry's tree and is cheap to move. Ids count up from 0, and none is used again.
lanecast_status lanecast_builder_add(struct lanecast_builder *builder,
                                     const struct lanecast_geometry *geometry,
                                     const float *column_major_4x4_or_null,
                                     uint32_t *id_or_null);

// Moves an object. The matrix may turn, stretch, shear and mirror.
lanecast_status lanecast_builder_set_transform(struct lanecast_builder *builder,
                                               uint32_t id,
                                               const float *column_major_4x4);

// Gives a mesh new positions for all of its vertices.
lanecast_status lanecast_builder_set_vertices(struct lanecast_builder *builder,
                                              uint32_t id,
                                              const float *vertices,
                                              size_t vertex_count,
                                              size_t stride_bytes);

// An object's mask starts with every bit set.
lanecast_status lanecast_builder_set_mask(struct lanecast_builder *builder, uint32_t id, uint32_t mask);

// An object starts in no group. To `ignore` a number that no group has leaves out the object with that
// id, if that is in none.
lanecast_status lanecast_builder_set_group(struct lanecast_builder *builder, uint32_t id, uint32_t group);

lanecast_status lanecast_builder_remove(struct lanecast_builder *builder, uint32_t id);

// The builder stays as it is.
lanecast_status lanecast_builder_build(const struct lanecast_builder *builder, struct lanecast_scene **out);

// Makes `scene` the one that the builder would build, and frees the builder, even if this fails. No other
// call may be using the scene. If the builder came from it and only moves instances, it changes in place.
lanecast_status lanecast_scene_apply(struct lanecast_scene *scene, struct lanecast_builder *builder);

void lanecast_builder_free(struct lanecast_builder *builder_or_null);

// Writes six numbers: the lowest and the highest corner of the box around everything but planes. If there is
// nothing, the lowest is INFINITY and the highest -INFINITY.
lanecast_status lanecast_scene_bounds(const struct lanecast_scene *scene, float *bounds);

// The same for one object.
lanecast_status lanecast_scene_object_bounds(const struct lanecast_scene *scene, uint32_t id, float *bounds);

void lanecast_scene_free(struct lanecast_scene *scene_or_null);

// Each ray's closest hit.
lanecast_status lanecast_scene_closest(const struct lanecast_scene *scene,
                                       const struct lanecast_ray *rays,
                                       size_t count,
                                       const struct lanecast_options *options,
                                       const struct lanecast_hits *hits);

// Casts the rays and writes `hits` in the same way, and writes the x, y, z of each hit to `points`. A ray
// with LANECAST_LEAVING can start from such a point; origin + t * direction may be too far off the surface.
lanecast_status lanecast_scene_hit_points(const struct lanecast_scene *scene,
                                          const struct lanecast_ray *rays,
                                          size_t count,
                                          const struct lanecast_options *options,
                                          const struct lanecast_hits *hits,
                                          float *points);

// Whether each ray hits anything. This is faster than the closest hit.
lanecast_status lanecast_scene_any(const struct lanecast_scene *scene,
                                   const struct lanecast_ray *rays,
                                   size_t count,
                                   const struct lanecast_options *options,
                                   bool *flags);

// A list of every hit, ray after ray and nearest first. `offsets` has count + 1 rows: ray i has the hits from
// offsets[i] up to offsets[i + 1].
lanecast_status lanecast_scene_all_hits(const struct lanecast_scene *scene,
                                        const struct lanecast_ray *rays,
                                        size_t count,
                                        const struct lanecast_options *options,
                                        size_t *offsets,
                                        const struct lanecast_hits *hits,
                                        size_t capacity,
                                        size_t *total);

// One ray's closest hit, on the caller's thread and the scene's back end, and with no allocation.
lanecast_status lanecast_scene_closest_one(const struct lanecast_scene *scene,
                                           const struct lanecast_ray *ray,
                                           const struct lanecast_options *options,
                                           struct lanecast_hit *hit);

// Whether one ray hits anything, in the same way.
lanecast_status lanecast_scene_any_one(const struct lanecast_scene *scene,
                                       const struct lanecast_ray *ray,
                                       const struct lanecast_options *options,
                                       bool *flag);

// The nearest point of any surface to each point, which is x, y, z.
lanecast_status lanecast_scene_closest_points(const struct lanecast_scene *scene,
                                              const float *points,
                                              size_t count,
                                              const struct lanecast_options *options,
                                              const struct lanecast_closest_points *results);

// The distance of each point from any surface, negative inside.
lanecast_status lanecast_scene_signed_distances(const struct lanecast_scene *scene,
                                                const float *points,
                                                size_t count,
                                                const struct lanecast_options *options,
                                                float *distances);

// Whether each point is inside an object.
lanecast_status lanecast_scene_inside(const struct lanecast_scene *scene,
                                      const float *points,
                                      size_t count,
                                      const struct lanecast_options *options,
                                      bool *flags);

// What each sphere meets first.
lanecast_status lanecast_scene_sweeps(const struct lanecast_scene *scene,
                                      const struct lanecast_sweep *sweeps,
                                      size_t count,
                                      const struct lanecast_options *options,
                                      const struct lanecast_impacts *impacts);

// Whether a body touches the scene at each pose. A body is any geometry but planes.
lanecast_status lanecast_scene_collisions(const struct lanecast_scene *scene,
                                          const struct lanecast_geometry *body,
                                          const struct lanecast_pose *poses,
                                          size_t count,
                                          const struct lanecast_options *options,
                                          bool *flags);

// Its least distance from the scene at each pose, which is 0 in a collision.
lanecast_status lanecast_scene_clearances(const struct lanecast_scene *scene,
                                          const struct lanecast_geometry *body,
                                          const struct lanecast_pose *poses,
                                          size_t count,
                                          const struct lanecast_options *options,
                                          const struct lanecast_clearances *results);

// A list of the pairs of primitives that are within the margin. `offsets` has count + 1 rows: pose i has the
// contacts from offsets[i] up to offsets[i + 1].
lanecast_status lanecast_scene_contacts(const struct lanecast_scene *scene,
                                        const struct lanecast_geometry *body,
                                        const struct lanecast_pose *poses,
                                        size_t count,
                                        const struct lanecast_options *options,
                                        size_t *offsets,
                                        const struct lanecast_contacts *contacts,
                                        size_t capacity,
                                        size_t *total);

// A list of the ids of the objects that are within the margin, each once and in order. `offsets` has count + 1
// rows: pose i has the objects from offsets[i] up to offsets[i + 1].
lanecast_status lanecast_scene_overlaps(const struct lanecast_scene *scene,
                                        const struct lanecast_geometry *body,
                                        const struct lanecast_pose *poses,
                                        size_t count,
                                        const struct lanecast_options *options,
                                        size_t *offsets,
                                        uint32_t *objects,
                                        size_t capacity,
                                        size_t *total);

// What a body meets first as it moves from each pose. A motion is x, y, z, and motions are packed.
lanecast_status lanecast_scene_cast_body(const struct lanecast_scene *scene,
                                         const struct lanecast_geometry *body,
                                         const struct lanecast_pose *poses,
                                         const float *motions,
                                         size_t count,
                                         const struct lanecast_options *options,
                                         const struct lanecast_body_hits *hits);

// Where it ends up if it glides along what it meets, and keeps the margin. The body may not be a mesh.
lanecast_status lanecast_scene_slide_body(const struct lanecast_scene *scene,
                                          const struct lanecast_geometry *body,
                                          const struct lanecast_pose *poses,
                                          const float *motions,
                                          size_t count,
                                          const struct lanecast_options *options,
                                          const struct lanecast_slides *slides);

// A pair is two indices of parts.
lanecast_status lanecast_assembly_new(const struct lanecast_geometry *const *parts,
                                      size_t part_count,
                                      const uint32_t *pairs,
                                      size_t pair_count,
                                      struct lanecast_assembly **out);

// For each of `count` configurations, whether one of its pairs collides, or a part touches the scene. `poses`
// has one for each part of the first configuration, then of the second, and so on.
lanecast_status lanecast_assembly_collisions(const struct lanecast_assembly *assembly,
                                             const struct lanecast_scene *scene_or_null,
                                             const struct lanecast_pose *poses,
                                             size_t count,
                                             const struct lanecast_options *options,
                                             bool *flags);

// Its least distance from the scene. With no scene, the least among its pairs: `object` is then the lower part.
lanecast_status lanecast_assembly_clearances(const struct lanecast_assembly *assembly,
                                             const struct lanecast_scene *scene_or_null,
                                             const struct lanecast_pose *poses,
                                             size_t count,
                                             const struct lanecast_options *options,
                                             const struct lanecast_clearances *results);

void lanecast_assembly_free(struct lanecast_assembly *assembly_or_null);

// A sorted list of the pairs of objects that touch, lie within the margin or are nested.
lanecast_status lanecast_scene_clashes(const struct lanecast_scene *scene,
                                       const struct lanecast_options *options,
                                       const struct lanecast_clashes *clashes,
                                       size_t capacity,
                                       size_t *total);

// A sorted list of the pairs of a mesh's faces that meet, other than in a vertex or an edge of both. `pairs` has
// two indices a row.
lanecast_status lanecast_geometry_self_intersections(const struct lanecast_geometry *geometry,
                                                     const struct lanecast_options *options,
                                                     uint32_t *pairs,
                                                     size_t capacity,
                                                     size_t *total);

// A list of the pairs of volumes that overlap or touch. `pairs` has two indices a row, the lower first.
lanecast_status lanecast_overlapping_pairs(uint32_t kind,
                                           const float *volumes,
                                           size_t count,
                                           const struct lanecast_options *options,
                                           uint32_t *pairs,
                                           size_t capacity,
                                           size_t *total);

// The same between two sets. A row has an index into the first, and then one into the second.
lanecast_status lanecast_overlapping_pairs_between(uint32_t first_kind,
                                                   const float *first,
                                                   size_t first_count,
                                                   uint32_t second_kind,
                                                   const float *second,
                                                   size_t second_count,
                                                   const struct lanecast_options *options,
                                                   uint32_t *pairs,
                                                   size_t capacity,
                                                   size_t *total);

// It keeps the threads, back end and limit, for its changes and steps.
lanecast_status lanecast_broad_phase_new(const struct lanecast_options *options,
                                         struct lanecast_broad_phase **out);

// Adds a volume for each id.
lanecast_status lanecast_broad_phase_insert(struct lanecast_broad_phase *broad_phase,
                                            const uint32_t *ids,
                                            uint32_t kind,
                                            const float *volumes,
                                            size_t count,
                                            size_t stride_bytes);

// Replaces the volume of each id.
lanecast_status lanecast_broad_phase_update(struct lanecast_broad_phase *broad_phase,
                                            const uint32_t *ids,
                                            uint32_t kind,
                                            const float *volumes,
                                            size_t count,
                                            size_t stride_bytes);

lanecast_status lanecast_broad_phase_remove(struct lanecast_broad_phase *broad_phase, uint32_t id);

// Two volumes pair only if the group of each shares a bit with the mask of the other.
lanecast_status lanecast_broad_phase_set_filter(struct lanecast_broad_phase *broad_phase,
                                                uint32_t id,
                                                uint32_t group,
                                                uint32_t mask);

// Finds the pairs that overlap now. If few volumes have changed, only those are searched for.
lanecast_status lanecast_broad_phase_step(struct lanecast_broad_phase *broad_phase);

// One of the LANECAST_PAIRS lists of the last step, with two ids a row. Read them before the next change:
// even one that fails discards them.
lanecast_status lanecast_broad_phase_pairs(const struct lanecast_broad_phase *broad_phase,
                                           uint32_t which,
                                           uint32_t *pairs,
                                           size_t capacity,
                                           size_t *total);

// A list of what other volumes overlap. A row has the index of one of those, and then an id. A mask is
// tested against each volume's group.
lanecast_status lanecast_broad_phase_query(const struct lanecast_broad_phase *broad_phase,
                                           uint32_t kind,
                                           const float *volumes,
                                           size_t count,
                                           const struct lanecast_options *options,
                                           uint32_t *pairs,
                                           size_t capacity,
                                           size_t *total);

void lanecast_broad_phase_free(struct lanecast_broad_phase *broad_phase_or_null);

// From a view-projection matrix, and a LANECAST_DEPTH value.
lanecast_status lanecast_frustum_from_matrix(const float *column_major_4x4,
                                             uint32_t depth,
                                             struct lanecast_frustum **out);

// From six packed planes a, b, c, d, in any order. Inside, ax + by + cz + d is not negative.
lanecast_status lanecast_frustum_from_planes(const float *planes, struct lanecast_frustum **out);

void lanecast_frustum_free(struct lanecast_frustum *frustum_or_null);

// A list of the indices of the volumes that each frustum may see. None that is visible is left out. `offsets` has
// frustum_count + 1 rows: frustum i has the rows from offsets[i] up to offsets[i + 1].
lanecast_status lanecast_cull(const struct lanecast_frustum *const *frusta,
                              size_t frustum_count,
                              uint32_t kind,
                              const float *volumes,
                              size_t count,
                              const struct lanecast_options *options,
                              size_t *offsets,
                              uint32_t *visible,
                              size_t capacity,
                              size_t *total);

// The same for a scene's objects, by their ids.
lanecast_status lanecast_scene_cull(const struct lanecast_scene *scene,
                                    const struct lanecast_frustum *const *frusta,
                                    size_t frustum_count,
                                    const struct lanecast_options *options,
                                    size_t *offsets,
                                    uint32_t *visible,
                                    size_t capacity,
                                    size_t *total);

// An empty world, with the threads and quality of its builds and the back end of its queries.
lanecast_status lanecast_world_new(const struct lanecast_options *options, struct lanecast_world **out);

// Reads an OBJ, PLY, STL, OFF, glTF, GLB, DAE or 3MF file, and adds an object for each of its placements. Their ids count up
// from the first. It also reads what lanecast_world_save wrote: a world that has had no object then gets the stored
// ids, which skip those of removed objects, and the stored trees. The path is UTF-8.
lanecast_status lanecast_world_load(struct lanecast_world *world,
                                    const char *path,
                                    uint32_t *first_id_or_null,
                                    size_t *count_or_null);

// Builds what has changed, and writes the world and its trees to a .lanecast file, whole or not at all.
lanecast_status lanecast_world_save(const struct lanecast_world *world, const char *path);

// Adds a mesh as static scenery. Ids count up from 0, and none is used again.
lanecast_status lanecast_world_add_triangles(struct lanecast_world *world,
                                             const double *vertices,
                                             size_t vertex_count,
                                             size_t stride_bytes,
                                             const uint32_t *faces,
                                             size_t face_count,
                                             uint32_t *id_or_null);

// Adds packed rows as one static object. `kind` is LANECAST_SPHERES, or one of those that follow it.
lanecast_status lanecast_world_add_shapes(struct lanecast_world *world,
                                          uint32_t kind,
                                          const double *rows,
                                          size_t count,
                                          uint32_t *id_or_null);

// Places a geometry once for each transform. The ids count up from the first. A transform has `width` numbers:
// 3 for a position, 7 for a position and then a unit quaternion x, y, z, w, or 16 for a column-major matrix.
lanecast_status lanecast_world_add_instances(struct lanecast_world *world,
                                             const struct lanecast_geometry *geometry,
                                             const double *transforms,
                                             size_t width,
                                             size_t count,
                                             uint32_t *first_id_or_null);

// The same for the geometry of an object, as it was given.
lanecast_status lanecast_world_add_instances_of(struct lanecast_world *world,
                                                uint32_t id,
                                                const double *transforms,
                                                size_t width,
                                                size_t count,
                                                uint32_t *first_id_or_null);

// Moves objects, with a transform for each id.
lanecast_status lanecast_world_set_transforms(struct lanecast_world *world,
                                              const uint32_t *ids,
                                              const double *transforms,
                                              size_t width,
                                              size_t count);

// Gives a mesh new positions for all of its vertices.
lanecast_status lanecast_world_set_vertices(struct lanecast_world *world,
                                            uint32_t id,
                                            const double *vertices,
                                            size_t vertex_count,
                                            size_t stride_bytes);

// An object's mask starts with every bit set.
lanecast_status lanecast_world_set_mask(struct lanecast_world *world, uint32_t id, uint32_t mask);

// Puts an object in a group, which a query can ignore.
lanecast_status lanecast_world_set_group(struct lanecast_world *world, uint32_t id, uint32_t group);

lanecast_status lanecast_world_remove(struct lanecast_world *world, uint32_t id);

// Gives the loaded file's name for the part that a primitive is in, as UTF-8 with no terminator. Its length is 0 if it
// has none. The text is the world's, and lasts until that is changed or freed.
lanecast_status lanecast_world_part_name(const struct lanecast_world *world,
                                         uint32_t id,
                                         uint32_t primitive,
                                         const char **name,
                                         size_t *length);

// Writes six numbers, as lanecast_scene_bounds does.
lanecast_status lanecast_world_bounds(const struct lanecast_world *world, double *bounds);

// A snapshot for queries near a point, such as single rays. Subtract the three numbers that it writes to `origin`
// from their positions.
lanecast_status lanecast_world_scene_near(const struct lanecast_world *world,
                                          const double *point,
                                          double *origin,
                                          struct lanecast_scene **out);

void lanecast_world_free(struct lanecast_world *world_or_null);

// Each ray's closest hit, and if there are `points`, its x, y, z. Those of a miss are NAN.
lanecast_status lanecast_world_closest(const struct lanecast_world *world,
                                       const struct lanecast_world_ray *rays,
                                       size_t count,
                                       const struct lanecast_options *options,
                                       const struct lanecast_hits *hits,
                                       double *points_or_null);

// Whether each ray hits anything.
lanecast_status lanecast_world_any(const struct lanecast_world *world,
                                   const struct lanecast_world_ray *rays,
                                   size_t count,
                                   const struct lanecast_options *options,
                                   bool *flags);

// As lanecast_scene_all_hits.
lanecast_status lanecast_world_all_hits(const struct lanecast_world *world,
                                        const struct lanecast_world_ray *rays,
                                        size_t count,
                                        const struct lanecast_options *options,
                                        size_t *offsets,
                                        const struct lanecast_hits *hits,
                                        size_t capacity,
                                        size_t *total);

// The nearest point of any surface to each point, which is x, y, z.
lanecast_status lanecast_world_closest_points(const struct lanecast_world *world,
                                              const double *points,
                                              size_t count,
                                              const struct lanecast_options *options,
                                              const struct lanecast_world_nearest *results);

// The distance of each point from any surface, negative inside.
lanecast_status lanecast_world_signed_distances(const struct lanecast_world *world,
                                                const double *points,
                                                size_t count,
                                                const struct lanecast_options *options,
                                                float *distances);

// Whether each point is inside an object.
lanecast_status lanecast_world_inside(const struct lanecast_world *world,
                                      const double *points,
                                      size_t count,
                                      const struct lanecast_options *options,
                                      bool *flags);

// What each sphere meets first.
lanecast_status lanecast_world_sweeps(const struct lanecast_world *world,
                                      const struct lanecast_world_sweep *sweeps,
                                      size_t count,
                                      const struct lanecast_options *options,
                                      const struct lanecast_world_impacts *impacts);

// As lanecast_scene_collisions.
lanecast_status lanecast_world_collisions(const struct lanecast_world *world,
                                          const struct lanecast_geometry *body,
                                          const struct lanecast_world_pose *poses,
                                          size_t count,
                                          const struct lanecast_options *options,
                                          bool *flags);

// As lanecast_scene_clearances.
lanecast_status lanecast_world_clearances(const struct lanecast_world *world,
                                          const struct lanecast_geometry *body,
                                          const struct lanecast_world_pose *poses,
                                          size_t count,
                                          const struct lanecast_options *options,
                                          const struct lanecast_world_touches *results);

// As lanecast_scene_contacts.
lanecast_status lanecast_world_contacts(const struct lanecast_world *world,
                                        const struct lanecast_geometry *body,
                                        const struct lanecast_world_pose *poses,
                                        size_t count,
                                        const struct lanecast_options *options,
                                        size_t *offsets,
                                        const struct lanecast_world_touches *contacts,
                                        size_t capacity,
                                        size_t *total);

// As lanecast_scene_overlaps.
lanecast_status lanecast_world_overlaps(const struct lanecast_world *world,
                                        const struct lanecast_geometry *body,
                                        const struct lanecast_world_pose *poses,
                                        size_t count,
                                        const struct lanecast_options *options,
                                        size_t *offsets,
                                        uint32_t *objects,
                                        size_t capacity,
                                        size_t *total);

// As lanecast_scene_cast_body.
lanecast_status lanecast_world_cast_body(const struct lanecast_world *world,
                                         const struct lanecast_geometry *body,
                                         const struct lanecast_world_pose *poses,
                                         const float *motions,
                                         size_t count,
                                         const struct lanecast_options *options,
                                         const struct lanecast_world_touches *hits);

// As lanecast_scene_slide_body.
lanecast_status lanecast_world_slide_body(const struct lanecast_world *world,
                                          const struct lanecast_geometry *body,
                                          const struct lanecast_world_pose *poses,
                                          const float *motions,
                                          size_t count,
                                          const struct lanecast_options *options,
                                          const struct lanecast_world_slides *slides);

// As lanecast_scene_clashes, but the named parts of one file are checked against each other too.
lanecast_status lanecast_world_clashes(const struct lanecast_world *world,
                                       const struct lanecast_options *options,
                                       const struct lanecast_world_clash_list *clashes,
                                       size_t capacity,
                                       size_t *total);

// The distance from each point of a grid to the nearest surface.
lanecast_status lanecast_world_grid_distances(const struct lanecast_world *world,
                                              const struct lanecast_grid *grid,
                                              const struct lanecast_options *options,
                                              float *distances);

// The same, but negative inside.
lanecast_status lanecast_world_grid_signed_distances(const struct lanecast_world *world,
                                                     const struct lanecast_grid *grid,
                                                     const struct lanecast_options *options,
                                                     float *distances);

// Whether each point of a grid is inside an object.
lanecast_status lanecast_world_grid_inside(const struct lanecast_world *world,
                                           const struct lanecast_grid *grid,
                                           const struct lanecast_options *options,
                                           bool *flags);

// It looks along its own -z, with +y up. The field of view is vertical.
lanecast_status lanecast_camera_pinhole(float fov_degrees,
                                        uint32_t width,
                                        uint32_t height,
                                        float min_range,
                                        float max_range,
                                        struct lanecast_camera **out);

// The same with parallel rays, from a rectangle that is `view_height` high.
lanecast_status lanecast_camera_orthographic(float view_height,
                                             uint32_t width,
                                             uint32_t height,
                                             float min_range,
                                             float max_range,
                                             struct lanecast_camera **out);

// From OpenCV's matrix. As there, it looks along its own +z, with +y down.
lanecast_status lanecast_camera_from_intrinsics(const double *row_major_3x3,
                                                uint32_t width,
                                                uint32_t height,
                                                float min_range,
                                                float max_range,
                                                struct lanecast_camera **out);

void lanecast_camera_free(struct lanecast_camera *camera_or_null);

// A list of the sorted ids of the objects that a camera may see, with each one's longer side on the screen. Each
// that owns a pixel is kept, unless it is under min_pixels. An object hides others if its mask shares a bit with
// `occluders`, so UINT32_MAX means all.
lanecast_status lanecast_scene_visible_objects(const struct lanecast_scene *scene,
                                               const struct lanecast_camera *camera,
                                               const struct lanecast_pose *pose,
                                               uint32_t occluders,
                                               float min_pixels,
                                               const struct lanecast_options *options,
                                               uint32_t *ids,
                                               float *pixels_or_null,
                                               size_t capacity,
                                               size_t *total);

// The same for the indices of boxes or spheres, which the scene's objects hide.
lanecast_status lanecast_scene_visible_volumes(const struct lanecast_scene *scene,
                                               const struct lanecast_camera *camera,
                                               const struct lanecast_pose *pose,
                                               uint32_t kind,
                                               const float *volumes,
                                               size_t count,
                                               uint32_t occluders,
                                               float min_pixels,
                                               const struct lanecast_options *options,
                                               uint32_t *ids,
                                               float *pixels_or_null,
                                               size_t capacity,
                                               size_t *total);

// lanecast_scene_visible_objects for a world. The pose has `width` numbers, as for lanecast_world_add_instances.
lanecast_status lanecast_world_visible_objects(const struct lanecast_world *world,
                                               const struct lanecast_camera *camera,
                                               const double *pose,
                                               size_t width,
                                               uint32_t occluders,
                                               float min_pixels,
                                               const struct lanecast_options *options,
                                               uint32_t *ids,
                                               float *pixels_or_null,
                                               size_t capacity,
                                               size_t *total);

// Reads a URDF file, and perhaps an SRDF. `packages` has 2 * package_count strings: each package's name, and then its
// folder. All text is UTF-8.
lanecast_status lanecast_robot_load(const char *urdf,
                                    const char *srdf_or_null,
                                    const char *const *packages,
                                    size_t package_count,
                                    struct lanecast_robot **out);

void lanecast_robot_free(struct lanecast_robot *robot_or_null);

// The joints that move and mimic no other, or 0 for NULL.
size_t lanecast_robot_joint_count(const struct lanecast_robot *robot);

// The links, or 0 for NULL.
size_t lanecast_robot_link_count(const struct lanecast_robot *robot);

// A joint's name, which has no final zero and lasts as long as the robot does.
lanecast_status lanecast_robot_joint_name(const struct lanecast_robot *robot,
                                          size_t index,
                                          const char **name,
                                          size_t *length);

// The same for a link.
lanecast_status lanecast_robot_link_name(const struct lanecast_robot *robot,
                                         size_t index,
                                         const char **name,
                                         size_t *length);

// Writes each joint's least and greatest value.
lanecast_status lanecast_robot_joint_limits(const struct lanecast_robot *robot, double *limits);

// Writes 16 numbers, by column, for each link of each configuration.
lanecast_status lanecast_robot_link_poses(const struct lanecast_robot *robot,
                                          const double *values,
                                          size_t count,
                                          double *matrices);

// A new robot, whose root link is at a pose. That has `width` numbers, as for lanecast_world_add_instances.
lanecast_status lanecast_robot_at(const struct lanecast_robot *robot,
                                  const double *pose,
                                  size_t width,
                                  struct lanecast_robot **out);

// A new robot, which holds an object at a pose in a link's frame. The object is not tested against the links that it
// is `touching`.
lanecast_status lanecast_robot_attach(const struct lanecast_robot *robot,
                                      const struct lanecast_geometry *geometry,
                                      const char *link,
                                      const double *pose,
                                      size_t width,
                                      const char *const *touching,
                                      size_t touching_count,
                                      struct lanecast_robot **out);

// A new robot, in which two links are not tested against each other.
lanecast_status lanecast_robot_allow(const struct lanecast_robot *robot,
                                     const char *a,
                                     const char *b,
                                     struct lanecast_robot **out);

// Whether it touches the world or itself, in each configuration. The options' margin is from the world.
lanecast_status lanecast_robot_collisions(const struct lanecast_robot *robot,
                                          const struct lanecast_world *world_or_null,
                                          const double *values,
                                          size_t count,
                                          float self_margin,
                                          const struct lanecast_options *options,
                                          bool *flags);

// Whether it collides on each straight line in joint space. False is proved for the whole line. True means that it
// comes within the margin and the tolerance, for which 0.001 is usual.
lanecast_status lanecast_robot_motions(const struct lanecast_robot *robot,
                                       const struct lanecast_world *world_or_null,
                                       const double *starts,
                                       const double *ends,
                                       size_t count,
                                       float self_margin,
                                       float tolerance,
                                       const struct lanecast_options *options,
                                       bool *flags);

// Each link's signed distance from the world, and its gradient in joint space.
lanecast_status lanecast_robot_link_clearances(const struct lanecast_robot *robot,
                                               const struct lanecast_world *world,
                                               const double *values,
                                               size_t count,
                                               const struct lanecast_options *options,
                                               const struct lanecast_link_clearances *results);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LANECAST_H */
