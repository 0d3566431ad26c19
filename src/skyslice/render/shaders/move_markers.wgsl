// Moves some projected markers to where the host has found them; see scene/lines/moving_markers.py.
#include projected

struct Moved {
    offset: vec3f, // from the eye
    slot: u32, // in the list. The table's first row holds only the number of the others.
}

@group(1) @binding(0) var<storage> moved: array<Moved>;
@group(1) @binding(1) var<storage, read_write> projected: array<Projected>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let thread = thread_index(id, groups);
    if thread >= moved[0].slot {
        return;
    }
    let marker = moved[thread + 1u];
    let before = projected[marker.slot];
    if !is_missing(before.z) {
        projected[marker.slot] = pack_point(seen_from_eye(marker.offset), before.paint, false);
    }
}
