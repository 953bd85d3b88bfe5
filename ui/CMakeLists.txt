find_package(Qt6 REQUIRED COMPONENTS Concurrent DBus)
find_library(QSCINTILLA NAMES qscintilla2_qt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
leash_library(ui
    SOURCES ${sources}
    USES leash_always leash_results leash_sweep leash_timeline QCustomPlotQt6::QCustomPlotQt6 ${QSCINTILLA} Qt6::Widgets
         Qt6::PrintSupport Qt6::Concurrent Qt6::DBus
    PRECOMPILE <filesystem> <fmt/format.h> <nlohmann/json.hpp> <QtWidgets> <QtConcurrentRun> <qcustomplot.h>)
set_target_properties(leash_ui PROPERTIES AUTOMOC ON)

# The time goes into Qt's own code, so optimising further would only slow the build.
target_compile_options(leash_ui PRIVATE -O1)

qt_add_resources(leash_ui icon PREFIX / BASE ../resources FILES ../resources/gpuleash.svg)
file(GLOB pages CONFIGURE_DEPENDS ../*.md ../docs/*.md)
qt_add_resources(leash_ui manual_pages PREFIX /manual BASE .. FILES ${pages})
