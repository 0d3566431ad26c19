// What the two halves of drawing a crowd of thin lines share; see crowds.py.
//
// entry   a fragment: its coverage in the top 8 bits, then its segment's index plus 1
#include stroke

struct Segment {
    start: vec2f, // in the tile
    along: vec2f, // to its end
    z: vec2f,
    paints: vec2u,
    exists: bool,
}

struct Fragment {
    coverage: f32,
    share: f32, // of the way along the segment, on the screen
    depth: f32,
}

fn segment_at(index: u32) -> Segment {
    let a = point_at(index);
    let b = point_at(index + 1u);
    let part = visible_part(a, b, stroke.width + 2.0);
    let along = part.end - part.start;
    let exists = a.leads_on && !a.is_gap && !b.is_gap && part.exists && dot(along, along) > 1e-16;
    return Segment(part.start + frame.axis, along, part.z, vec2u(paint_at(a, b, part, 0u), paint_at(a, b, part, 1u)), exists);
}

fn depths_of(segment: Segment) -> vec2f {
    return vec2f(lifted_depth(segment.z.x), lifted_depth(segment.z.y));
}

fn fragment_of(segment: Segment, depths: vec2f, pixel: vec2f) -> Fragment {
    let offset = pixel - segment.start;
    let share = saturate(dot(offset, segment.along) / dot(segment.along, segment.along));
    let coverage = coverage_at(distance(offset, share * segment.along)) * min(stroke.width, 1.0);
    return Fragment(coverage, share, saturate(depths.x + share * (depths.y - depths.x)));
}
