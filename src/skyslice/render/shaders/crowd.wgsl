// What the two halves of drawing a crowd of thin lines share; see crowds.py.
//
// entry   a fragment: its coverage in the top 8 bits, then its segment's index plus 1
#include stroke

struct Segment {
    start: vec2f, // in the tile
    along: vec2f, // to its end
    z: vec2f,
    paints: vec2u,
    times: vec2f, // seconds after the scene's
    exists: bool,
}

struct Fragment {
    coverage: f32,
    share: f32, // of the way along the segment, on the screen
    depth: f32,
    time: f32,
}

fn segment_at(index: u32) -> Segment {
    let a = point_at(index);
    let b = point_at(index + 1u);
    let part = visible_part(a, b, stroke.width + 2.0);
    let along = part.end - part.start;
    var exists = a.leads_on && !a.is_gap && !b.is_gap && part.exists && dot(along, along) > 1e-16;
    var times = vec2f(0.0);
#if TRAIL
    let first = marks[index + u32(part.from_end)].time;
    let last = marks[index + u32(!part.from_end)].time;
    times = first + part.fractions * (last - first);
    exists &= !is_missing(first) && !is_missing(last);
    exists &= any(times >= vec2f(-stroke.durations.x)) && any(times <= vec2f(stroke.durations.y));
#endif
    return Segment(part.start + frame.axis, along, part.z, vec2u(paint_at(a, b, part, 0u), paint_at(a, b, part, 1u)), times, exists);
}

fn depths_of(segment: Segment) -> vec2f {
    return vec2f(lifted_depth(segment.z.x), lifted_depth(segment.z.y));
}

fn fraction_along(segment: Segment, share: f32) -> f32 {
    return fraction_in_space(share, vec2f(divisor(segment.z.x), divisor(segment.z.y)));
}

fn fragment_of(segment: Segment, depths: vec2f, pixel: vec2f) -> Fragment {
    let offset = pixel - segment.start;
    let share = saturate(dot(offset, segment.along) / dot(segment.along, segment.along));
    var coverage = coverage_at(distance(offset, share * segment.along)) * min(stroke.width, 1.0);
    var time = 0.0;
#if TRAIL
    time = segment.times.x + fraction_along(segment, share) * (segment.times.y - segment.times.x);
    coverage *= f32(time >= -stroke.durations.x && time <= stroke.durations.y);
#endif
    return Fragment(coverage, share, saturate(depths.x + share * (depths.y - depths.x)), time);
}
