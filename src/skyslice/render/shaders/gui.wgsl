// Dear ImGui's triangles. Vertices and indices are read from one buffer, so that a frame is one write.

// First the size of the target in ImGui's pixels; then each list's indices and its vertices.
// A vertex is five words: x, y, u, v and a colour.
@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) texel: vec2f,
}

fn pair_at(word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(words[word], words[word + 1u]));
}

// A draw counts its vertices from the word of its first index, and its one instance is the word of
// the vertex that the indices count from.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) first: u32) -> Varyings {
    let word = first + 5u * words[index];
    let share = pair_at(word) / pair_at(0u);
    let position = vec4f(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0);
    return Varyings(position, unpack4x8unorm(words[word + 4u]), pair_at(word + 2u));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let color = in.color * textureSampleLevel(picture, smoothly, in.texel, 0.0);
    return vec4f(color.rgb * color.a, color.a);
}
