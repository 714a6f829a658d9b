// One triangle that covers the viewport, at the farthest depth.
#version 450

layout(location = 0) out vec2 screen;

void main()
{
    screen = vec2(gl_VertexIndex == 1 ? 2 : 0, gl_VertexIndex == 2 ? 2 : 0);
    gl_Position = vec4(screen * 2 - 1, 0, 1);
}
