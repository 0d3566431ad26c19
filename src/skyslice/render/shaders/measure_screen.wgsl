// Adds up a line's length on the screen, for arrows and for dashes locked to it.
// One pass sums each thread's stretch of the list; a second, OFFSETS, writes the running totals.
#include stroke

@group(2) @binding(0) var<storage, read_write> sums: array<f32>;
@group(2) @binding(1) var<storage, read_write> travelled: array<f32>;

fn length_after(index: u32) -> f32 {
    let a = point_at(index);
    let b = point_at(min(index + 1u, stroke.points - 1u));
    if !a.leads_on || a.is_gap || b.is_gap {
        return 0.0;
    }
    let part = visible_part(a, b, max(stroke.width, stroke.band) + 2.0);
    return select(0.0, distance(part.start, part.end), part.exists);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let stretch = stroke.points / (groups.x * 64u) + 1u;
    var total = 0.0;
#if OFFSETS
    for (var earlier = 0u; earlier < id.x; earlier++) {
        total += sums[earlier];
    }
#endif
    for (var index = id.x * stretch; index < min((id.x + 1u) * stretch, stroke.points); index++) {
#if OFFSETS
        travelled[index] = total;
#endif
        total += length_after(index);
    }
#if !OFFSETS
    sums[id.x] = total;
#endif
}
