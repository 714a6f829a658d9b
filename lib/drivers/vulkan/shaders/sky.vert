// One triangle that covers the screen, at the farthest depth.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) out vec3 direction;

void main()
{
    vec2 corner = vec2(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1);
    gl_Position = vec4(corner, 0, 1);
    direction = view.forward.xyz + corner.x * view.right.xyz + corner.y * view.down.xyz;
}
