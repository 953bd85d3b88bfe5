#include "app/cli/MonitorScreen.h"

#include "app/cli/Terminal.h"

#include <csignal>
#include <thread>
#include <unistd.h>

// Or `move`, `clear` and `erase` would be macros.
#define NCURSES_NOMACROS
#include <curses.h>

namespace leash::cli {
namespace {

enum ColorPair : short { BarPair = 1, WarningPair };

volatile std::sig_atomic_t endingSignal = 0;

attr_t attributesOf(MonitorPicture::Ink ink)
{
    switch (ink) {
    case MonitorPicture::Ink::Heading: return A_BOLD;
    case MonitorPicture::Ink::Faint: return A_DIM;
    case MonitorPicture::Ink::Bar: return COLOR_PAIR(BarPair);
    case MonitorPicture::Ink::Warning: return COLOR_PAIR(WarningPair) | A_BOLD;
    case MonitorPicture::Ink::Plain: break;
    }
    return A_NORMAL;
}

} // namespace

std::unique_ptr<MonitorScreen> MonitorScreen::open()
{
    useUtf8();
    if (!newterm(nullptr, stdout, stdin))
        return nullptr;
    auto screen = std::make_unique<MonitorScreen>();
    if (!tigetstr("cup"))
        return nullptr;
    // Left to ncurses, they would give exit status 1, and a shell would go on with its loop after a Ctrl+C.
    for (const int signal : {SIGINT, SIGTERM})
        std::signal(signal, [](int number) { endingSignal = number; });
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    if (const char* noColor = std::getenv("NO_COLOR"); (!noColor || !*noColor) && has_colors()) {
        start_color();
        use_default_colors();
        init_pair(BarPair, COLOR_CYAN, -1);
        init_pair(WarningPair, COLOR_RED, -1);
    }
    return screen;
}

MonitorScreen::~MonitorScreen()
{
    endwin();
    for (const int signal : {SIGINT, SIGTERM})
        std::signal(signal, SIG_DFL);
    if (endingSignal != 0)
        std::raise(endingSignal);
}

void MonitorScreen::show(MonitorSample sample)
{
    m_picture.add(std::move(sample));
    m_hasSample = true;
    draw();
}

bool MonitorScreen::waitUntil(Instant time)
{
    do {
        wtimeout(stdscr, std::max<int>(std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()).count(), 0));
        const int key = wgetch(stdscr);
        if (endingSignal != 0)
            return false;
        const int page = getmaxy(stdscr) - 1;
        switch (key) {
        case 'q':
        case 'Q': return false;
        case KEY_UP: --m_firstLine; break;
        case KEY_DOWN: ++m_firstLine; break;
        case KEY_PPAGE: m_firstLine -= page; break;
        case KEY_NPAGE: m_firstLine += page; break;
        case KEY_HOME: m_firstLine = 0; break;
        case KEY_END: m_firstLine = INT_MAX / 2; break;
        // At once, if the input is no terminal and has ended.
        case ERR: std::this_thread::sleep_until(time); continue;
        default: break;
        }
        draw();
    } while (Clock::now() < time);
    return true;
}

void MonitorScreen::draw()
{
    if (!m_hasSample)
        return;
    const auto lines = m_picture.lines(getmaxx(stdscr));
    const int rows = getmaxy(stdscr) - 1;
    const int count = static_cast<int>(lines.size());
    m_firstLine = std::clamp(m_firstLine, 0, std::max(count - rows, 0));

    werase(stdscr);
    for (int row = 0; row < std::min(rows, count); ++row) {
        wmove(stdscr, row, 0);
        for (const auto& [text, ink] : lines.at(m_firstLine + row)) {
            wattrset(stdscr, static_cast<int>(attributesOf(ink)));
            waddstr(stdscr, text.c_str());
        }
    }
    const auto scrolling =
        fmt::format("   ↑ ↓ scroll: lines {} to {} of {}", m_firstLine + 1, m_firstLine + rows, count);
    wattrset(stdscr, A_DIM);
    mvwaddstr(stdscr, rows, 0, ("q quits" + (count > rows ? scrolling : "")).c_str());
    wrefresh(stdscr);
}

} // namespace leash::cli
