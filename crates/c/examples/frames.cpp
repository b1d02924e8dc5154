// A game's frames: a crate moves, capsules walk into it and slide, and their contacts are listed.
#include <lanecast.h>

#include <array>
#include <cstring>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

struct Free {
    void operator()(lanecast_geometry *handle) const { lanecast_geometry_free(handle); }
    void operator()(lanecast_builder *handle) const { lanecast_builder_free(handle); }
    void operator()(lanecast_scene *handle) const { lanecast_scene_free(handle); }
};

void check(lanecast_status status) {
    if (status != LANECAST_OK) throw std::runtime_error(lanecast_last_error());
}

// Calls a function whose last argument takes a new handle.
template <class T, class Function, class... Arguments>
std::unique_ptr<T, Free> make(Function function, Arguments... arguments) {
    T *handle = nullptr;
    check(function(arguments..., &handle));
    return std::unique_ptr<T, Free>(handle);
}

template <class T>
T sized() {
    T value{};
    value.size = sizeof value;
    return value;
}

std::array<float, 16> moved_to(float x) { return {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1}; }

uint32_t checksum = 0;

void note(float value) {
    uint32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    checksum = checksum * 31 + bits;
}

}  // namespace

int main() {
    const float plane[] = {0, 1, 0, 0}, box[] = {-1, 0, -2, 1, 2, 2}, capsule[] = {0, 0.5f, 0, 0, 1.5f, 0, 0.5f};
    const auto ground = make<lanecast_geometry>(lanecast_geometry_planes, plane, 1, 0);
    const auto crate = make<lanecast_geometry>(lanecast_geometry_boxes, box, 1, 0);
    const auto walker = make<lanecast_geometry>(lanecast_geometry_capsules, capsule, 1, 0);

    // With one thread, every call runs on ours.
    auto options = sized<lanecast_options>();
    options.threads = 1;
    const auto builder = make<lanecast_builder>(lanecast_builder_new);
    uint32_t crate_id = 0;
    check(lanecast_builder_set_options(builder.get(), &options));
    check(lanecast_builder_add(builder.get(), ground.get(), nullptr, nullptr));
    check(lanecast_builder_add(builder.get(), crate.get(), moved_to(5).data(), &crate_id));
    auto scene = make<lanecast_scene>(lanecast_builder_build, builder.get());

    constexpr size_t count = 16;
    std::vector<lanecast_pose> poses;
    for (size_t i = 0; i < count; i++) poses.push_back({{0, 0.25f, 0.5f * float(i) - 4}, {0, 0, 0, 1}});
    const std::vector<std::array<float, 3>> motions(count, {0.125f, -0.25f, 0.03125f});
    std::vector<std::array<float, 3>> positions(count);
    std::vector<size_t> offsets(count + 1);
    std::vector<float> depths;
    size_t total = 0;

    for (int frame = 0; frame < 40; frame++) {
        auto edit = make<lanecast_builder>(lanecast_scene_edit, scene.get());
        check(lanecast_builder_set_transform(edit.get(), crate_id, moved_to(5 - float(frame) / 32).data()));
        check(lanecast_scene_apply(scene.get(), edit.release()));

        auto slides = sized<lanecast_slides>();
        slides.position = positions[0].data();
        options.margin = 0.0625f;
        check(lanecast_scene_slide_body(scene.get(), walker.get(), poses.data(), motions[0].data(), count, &options,
                                        &slides));
        for (size_t i = 0; i < count; i++) {
            std::memcpy(poses[i].position, positions[i].data(), sizeof poses[i].position);
            for (float x : positions[i]) note(x);
        }

        // The buffer is kept from frame to frame, so a second call is rare.
        options.margin = 0.125f;
        const auto list_contacts = [&] {
            auto contacts = sized<lanecast_contacts>();
            contacts.depth = depths.data();
            return lanecast_scene_contacts(scene.get(), walker.get(), poses.data(), count, &options, offsets.data(),
                                           &contacts, depths.size(), &total);
        };
        lanecast_status status = list_contacts();
        if (status == LANECAST_TOO_SMALL) {
            depths.resize(2 * total);
            status = list_contacts();
        }
        check(status);
        for (size_t i = 0; i < total; i++) note(depths[i]);
    }
    std::cout << count << " walkers end with " << total << " contacts\nchecksum " << checksum << "\n";
}
