// Triangles, lit on both sides. FACETS lights each by its own normal.
#include output
#include lighting

struct Vertex {
    high: vec3f,
    low: vec3f,
    normal: vec3f,
}

struct Material {
    color: vec4f,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var<storage> vertices: array<Vertex>;
@group(1) @binding(2) var<storage> corners: array<u32>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) seen: vec3f,
    @location(1) normal: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let stored = vertices[corners[index]];
    let seen = seen_from_eye(from_eye(stored.high, stored.low));
    return Varyings(clip_of_seen(seen), seen, seen_from_eye(stored.normal));
}

@fragment
fn fragment(in: Varyings) -> Output {
#if FACETS
    let normal = unit(cross(unit(dpdx(in.seen)), unit(dpdy(in.seen))));
#else
    let normal = unit(in.normal);
#endif
    let color = vec4f(lit(material.color.rgb, normal, in.seen), material.color.a);
    return output(color, 1.0, 1.0, in.position.xy, depth_of(in.seen.z));
}
