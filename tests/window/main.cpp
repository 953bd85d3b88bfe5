#include <QApplication>
#include <gtest/gtest.h>

int main(int argc, char** argv)
{
    setenv("QT_QPA_PLATFORM", "offscreen", 0);
    // The theme of whoever runs the tests must not reach them.
    setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", 1);
    // Off screen there is no tray, and no window manager.
    setenv("QT_LOGGING_RULES", "qt.core.qobject.connect=false", 0);
    testing::InitGoogleTest(&argc, argv);
    const QApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
