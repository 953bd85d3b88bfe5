// gpuleash-window [--start] [--sysfs DIR] [--proc DIR] [FILE]: the window, as `gpuleash` starts it. It never loads a
// driver.

#include "ui/MainWindow.h"

#include <QApplication>
#include <QMessageBox>

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    QApplication::setApplicationName("gpuleash");
    QApplication::setApplicationVersion(GPULEASH_VERSION);
    QApplication::setDesktopFileName("gpuleash");

    try {
        bool start = false;
        std::optional<leash::fs::path> file;
        leash::Roots roots;
        for (int place = 1; place < argc; ++place) {
            const std::string_view argument = argv[place];
            if (argument == "--start")
                start = true;
            else if ((argument == "--sysfs" || argument == "--proc") && place + 1 < argc)
                (argument == "--sysfs" ? roots.sys : roots.proc) = argv[++place];
            else
                file = leash::fs::absolute(argument);
        }
        leash::ui::MainWindow window(file, start, roots);
        // It can wait in the tray with no window in sight.
        QApplication::setQuitOnLastWindowClosed(false);
        QObject::connect(&window, &leash::ui::MainWindow::closed, [] { QApplication::exit(); });
        window.show();
        return QApplication::exec();
    } catch (const std::exception& error) {
        // Started from a menu, it has no terminal to say this in.
        fmt::print(stderr, "gpuleash: {}\n", error.what());
        QMessageBox box(QMessageBox::Critical, "GPU Leash", error.what());
        box.setTextFormat(Qt::PlainText);
        box.exec();
        return static_cast<int>(leash::ExitStatus::RunFailed);
    }
}
