// The light that one volume takes from each ray of a shadow map.
#include media

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return whole_tile(index);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return through_media(position.xy);
}
