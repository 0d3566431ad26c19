// Colours each pixel from the segments that crowd_scatter.wgsl noted there.
//
// For a KEPT picture, the pixels with a core are drawn as a SURFACE, and the rest in other phases.
#include output
#include crowd

@group(2) @binding(0) var<storage> nearest: array<f32>;
@group(2) @binding(1) var<storage> entries: array<vec2u>;
#if THIN ONE_COLOR
@group(2) @binding(3) var<storage> fullest: array<f32>;
#endif

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return whole_tile(index);
}

// Alpha is the coverage.
fn shade(entry: u32, pixel: vec2f) -> vec4f {
    if entry == 0u {
        return vec4f(0.0);
    }
    let segment = segment_at((entry & 0xffffffu) - 1u);
    let fragment = fragment_of(segment, depths_of(segment), pixel);
    let fraction = fraction_along(segment, fragment.share);
    var color = color_of(mix(spread_paint(segment.paints.x), spread_paint(segment.paints.y), fraction));
#if TRAIL
    color = in_trail(color, fragment.time);
#endif
    return vec4f(color.rgb, fragment.coverage);
}

#if KEPT
fn kept(color: vec3f, coverage: f32, position: vec2f, core_depth: f32, fringe_depth: f32) -> Output {
    let is_solid = coverage >= max(core_coverage(), 0.9);
#if SURFACE
    return output(vec4f(color, 1.0), coverage * f32(is_solid), 1.0, position, core_depth);
#else
    return output(vec4f(color, 1.0), coverage * f32(!is_solid), 1.0, position, fringe_depth);
#endif
}
#endif

@fragment
fn fragment(@builtin(position) position: vec4f) -> Output {
    let at = u32(position.y) * u32(frame.tile.x) + u32(position.x);
#if ONE_COLOR
#if KEPT
    return kept(stroke.color.rgb, fullest[at], position.xy, nearest[at], bitcast<f32>(entries[at].x));
#else
    return output(vec4f(stroke.color.rgb, 1.0), fullest[at], 1.0, position.xy, nearest[at]);
#endif
#else
    let noted = entries[at];
    if all(noted == vec2u(0u)) {
        discard;
    }
    let core = shade(noted.x, position.xy);
    let fringe = shade(noted.y, position.xy);
    var coverage = max(core.a, fringe.a);
    let color = mix(core.rgb, fringe.rgb, fringe.a / max(coverage, 1e-6));
#if THIN
    coverage = max(coverage, fullest[at]);
#endif
#if KEPT
    let front = segment_at((select(noted.y, noted.x, noted.y == 0u) & 0xffffffu) - 1u);
    let depth = max(fragment_of(front, depths_of(front), position.xy).depth, nearest[at]);
    return kept(color, coverage, position.xy, depth, depth);
#else
    // A fringe leaves the depth as it was, or it would cut a halo out of a crowd that is drawn later.
    return output(vec4f(color, 1.0), coverage, 1.0, position.xy, nearest[at]);
#endif
#endif
}
