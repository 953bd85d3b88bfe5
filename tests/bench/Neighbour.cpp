#include "tests/bench/Neighbour.h"

#include "tests/bench/Load.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include <cmath>
#include <thread>

namespace leash::bench {
namespace {

constexpr int pictureWidth = 1920;
constexpr int pictureHeight = 1080;

constexpr auto wholeScreenShader = R"(#version 310 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); })";

constexpr auto costlyShader = R"(#version 310 es
precision highp float;
layout(location = 0) uniform int rounds;
out vec4 colour;
void main() {
    float x = gl_FragCoord.x;
    for (int i = 0; i < rounds; i++) x = sin(x) + 1.0;
    colour = vec4(x / 10.0);
})";

EGLDisplay openFirstDevice()
{
    const auto listDevices = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    EGLDeviceEXT device = nullptr;
    if (EGLint count = 0; !listDevices || !listDevices(1, &device, &count) || count == 0)
        throw std::runtime_error("EGL has no device for the neighbour to draw on");
    auto* display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    const std::array<EGLint, 3> version{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    if (!eglInitialize(display, nullptr, nullptr)
        || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                           eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version.data())))
        throw std::runtime_error("EGL cannot make a context for the neighbour");
    return display;
}

void drawOffScreen()
{
    GLuint picture = 0;
    GLuint target = 0;
    glGenRenderbuffers(1, &picture);
    glBindRenderbuffer(GL_RENDERBUFFER, picture);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, pictureWidth, pictureHeight);
    glGenFramebuffers(1, &target);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, picture);
    glViewport(0, 0, pictureWidth, pictureHeight);
    // So that a pass does not hide the one before, which a driver could then leave out.
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_SRC_ALPHA);
}

void useShaders()
{
    const auto program = glCreateProgram();
    for (const auto& [kind, text] :
         {std::pair{GL_VERTEX_SHADER, wholeScreenShader}, {GL_FRAGMENT_SHADER, costlyShader}}) {
        const auto shader = glCreateShader(kind);
        glShaderSource(shader, 1, &text, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    if (glGetError() != GL_NO_ERROR)
        throw std::runtime_error("the neighbour's shaders do not build");
}

} // namespace

std::vector<Scene> Scene::games()
{
    return {game(),
            {"60 Hz, pass by pass", 60, 4ms, 0, 4, true},
            {"60 Hz, varying", 60, 4ms, 0.5},
            {"144 Hz", 144, 1700us},
            {"144 Hz, varying", 144, 1700us, 0.5}};
}

Neighbour::Neighbour()
    : m_display(openFirstDevice())
{
    drawOffScreen();
    useShaders();
    const auto idle = Load::idle();
    // In small steps and for a while, so that neither an outlier nor a clock that is still rising decides.
    const auto scene = Scene::game();
    for (int attempt = 0; attempt < 150; ++attempt)
        m_roundsPerMillisecond *=
            std::pow(std::min(4.0, toSeconds(scene.frame) / toSeconds(drawFrame(scene, scene.frame))), 0.15);
}

Neighbour::~Neighbour()
{
    eglMakeCurrent(m_display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(m_display);
}

std::vector<Duration> Neighbour::draw(const Scene& scene, Duration duration)
{
    std::vector<Duration> frames;
    for (const auto end = Clock::now() + duration; Clock::now() < end;) {
        m_frameDue = std::max(m_frameDue + fromSeconds(1 / scene.hertz), Clock::now());
        std::this_thread::sleep_until(m_frameDue);
        const double scale = 1 + scene.scatter * std::uniform_real_distribution(-1.0, 1.0)(m_random);
        frames.push_back(drawFrame(scene, scaled(scene.frame, scale)));
    }
    return frames;
}

std::vector<Duration> Neighbour::drawAlone(const Scene& scene, Duration duration)
{
    const auto idle = Load::idle();
    return draw(scene, duration);
}

Duration Neighbour::drawFrame(const Scene& scene, Duration cost) const
{
    const auto start = Clock::now();
    glUniform1i(0, std::max(1, static_cast<int>(m_roundsPerMillisecond * toMilliseconds(cost) / scene.passes)));
    for (int pass = 1; pass <= scene.passes; ++pass) {
        glDrawArrays(GL_TRIANGLES, 0, 3);
        if (scene.waitsForEachPass || pass == scene.passes)
            glFinish();
    }
    return Clock::now() - start;
}

} // namespace leash::bench
