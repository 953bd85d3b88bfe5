// gpuleash-window [--start] [FILE]: the window, as `gpuleash [FILE]` starts it. It never loads an OpenCL driver.

#include "ui/MainWindow.h"

#include <QApplication>
#include <QMessageBox>

#include <span>

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    QApplication::setApplicationName("gpuleash");
    QApplication::setApplicationVersion(GPULEASH_VERSION);
    QApplication::setDesktopFileName("gpuleash");

    try {
        bool start = false;
        std::optional<leash::fs::path> file;
        for (const std::string_view argument : std::span(argv + 1, argv + argc)) {
            if (argument == "--start")
                start = true;
            else
                file = leash::fs::absolute(argument);
        }
        leash::ui::MainWindow window(file, start);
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
