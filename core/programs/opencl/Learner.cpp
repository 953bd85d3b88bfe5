#include "core/programs/opencl/Learner.h"

#include "core/programs/opencl/Session.h"

#include <bit>

namespace leash::layer {

Learner::Learner(const Analysis& analysis, Duration slice, std::string key, Lesson lesson)
    : m_chooser(analysis, session().attachment().cut, slice, lesson)
    , m_key(std::move(key))
    , m_lesson(std::move(lesson))
{
}

Lesson Learner::lesson() const
{
    const std::scoped_lock lock(m_mutex);
    return m_lesson;
}

void Learner::noteTwin(const CutKernel& kernel, const Cutter& cutter)
{
    const std::scoped_lock lock(m_mutex);
    m_lesson.cut = kernel.cut();
    m_lesson.local = kernel.launch().geometry.local;
    m_lesson.fuel = cutter.memory();
}

void Learner::learn(const Forecast& launch, const Way& way, Duration took, Duration longestDispatch)
{
    m_chooser.learn(launch, way, took, longestDispatch);
    const bool wasCut = way.cut != Protection::Whole;
    if (!wasCut && !way.isTrusted)
        return;
    const std::scoped_lock lock(m_mutex);
    const auto credit = m_lesson.credit;
    m_chooser.revise(m_lesson);
    // The program may die at any time, so the supervisor hears of it as we go, though ever less often.
    if (m_lesson.credit != credit || (wasCut && std::has_single_bit(++m_cutLaunches)))
        session().report({.lessons = {{m_key, m_lesson.bytes()}}});
}

} // namespace leash::layer
