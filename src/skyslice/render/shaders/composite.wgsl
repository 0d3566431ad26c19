// Lays the peeled layers, front first, and the average of what is behind them over the picture.
#include frame

@group(1) @binding(0) var first: texture_2d<f32>;
@group(1) @binding(1) var second: texture_2d<f32>;
@group(1) @binding(2) var third: texture_2d<f32>;
@group(1) @binding(3) var tail: texture_2d<f32>; // colour times optical depth, and optical depth

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return whole_tile(index);
}

fn over(front: vec4f, back: vec4f) -> vec4f {
    return front + (1.0 - front.a) * back;
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = vec2i(position.xy);
    let sum = min(textureLoad(tail, at, 0), vec4f(6e4));
    let rest = vec4f(sum.rgb / max(sum.a, 1e-6), 1.0) * (1.0 - exp(-sum.a));
    let behind = over(textureLoad(second, at, 0), over(textureLoad(third, at, 0), rest));
    return over(textureLoad(first, at, 0), behind);
}
