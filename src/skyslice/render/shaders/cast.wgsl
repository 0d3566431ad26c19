// What frame.wgsl's projection becomes when a body is drawn into a shadow map.
//
// The eye is then at the scene's origin, with the scene's axes: what is `seen` is a scene position.
#include shadow_plane

fn clip_of_seen(seen: vec3f) -> vec4f {
    let spot = spot_under(seen);
    return vec4f((spot.xy - light.square.xy) / light.square.z, select(0.5, -1e6, spot.z < 0.0), 1.0);
}

// The light's ray that meets the ground in a texel. It does so at z = 0.
fn ray_through(position: vec2f) -> Ray {
    let within = (position / frame.tile * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let ground = ground_at(light.square.xy + within * light.square.z);
    let own_axes = mat3x3f(frame.right, frame.down, frame.forward); // of a primitive with a transform
    return Ray(own_axes * ground, own_axes * -toward_light(ground));
}
