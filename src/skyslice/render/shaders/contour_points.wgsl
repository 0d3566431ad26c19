// Turns the notes that marching_squares.wgsl leaves into points, with a thread for each segment.
#include arcs
#include projected

@group(2) @binding(0) var<uniform> page: Page;
// Four points a segment: the one before, its two ends, the one after. w is the level's
// number from 1, negative if no line leads on.
@group(2) @binding(1) var<storage, read_write> points: array<vec4f>;

fn arc_beyond(cell: vec2u, edge: u32, level: f32) -> Arc {
    let outward = vec2i(corner_position(edge) + corner_position(edge + 1u) - 1.0);
    let next = vec2i(cell) + outward;
    var none: Arc;
    if any(next < vec2i(0)) || any(next >= vec2i(sheet.cells)) {
        return none;
    }
    let values = corners_of(vec2u(next));
    if any_missing(values) {
        return none;
    }
    return arc_through(vec2u(next), values, level, (edge + 2u) & 3u);
}

// Returns the share of the way from `a` to `b` that lies outside what is shown.
fn hidden_share(a: Placed, b: Placed) -> f32 {
    let shares = select(vec4f(0.0), a.room / min(a.room - b.room, vec4f(-1e-9)), a.room < vec4f(0.0));
    return max(max(shares.x, shares.y), max(shares.z, shares.w));
}

fn write_segment(slot: u32, number: f32, before: vec3f, start: vec2f, end: vec2f, after: vec3f) {
    let a = place(start);
    let b = place(end);
    let hidden = vec2f(hidden_share(a, b), hidden_share(b, a));
    points[4u * slot] = vec4f(place(before.xy).position, select(-number, number, before.z > 0.0 && hidden.x == 0.0));
    points[4u * slot + 1u] = vec4f(a.position + (b.position - a.position) * min(hidden.x, 1.0), select(-number, number, hidden.x + hidden.y < 1.0));
    points[4u * slot + 2u] = vec4f(b.position + (a.position - b.position) * min(hidden.y, 1.0), select(-number, number, after.z > 0.0 && hidden.y == 0.0));
    points[4u * slot + 3u] = vec4f(place(after.xy).position, -number);
}

// The point of the next arc that is nearest to this one; z is 0 if the line ends here.
fn point_beyond(arc: Arc, level: f32, ahead: bool) -> vec3f {
    let next = arc_beyond(arc.cell, select(arc.edges.x, arc.edges.y, ahead), level);
    return vec3f(point_of(next, select(max(next.pieces, 1u) - 1u, 1u, ahead)), f32(next.pieces > 0u));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let slot = thread_index(id, groups);
    if slot >= page.count {
        return;
    }
    let note = vec4u(points[4u * slot]);
    let level = levels[note.z];
    let piece = (note.w >> 2u) & 63u;
    var arc = arc_through(note.xy, corners_of(note.xy), level, note.w & 3u);
    arc.pieces = note.w >> 8u;
    var before = vec3f(point_of(arc, max(piece, 1u) - 1u), 1.0);
    var after = vec3f(point_of(arc, piece + 2u), 1.0);
    if piece == 0u {
        before = point_beyond(arc, level, false);
    }
    if piece + 1u == arc.pieces {
        after = point_beyond(arc, level, true);
    }
    write_segment(slot, f32(note.z + 1u), before, point_of(arc, piece), point_of(arc, piece + 1u), after);
}
