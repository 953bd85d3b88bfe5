find_package(Qt6 REQUIRED COMPONENTS Concurrent DBus)

leash_library(ui
    SOURCES ArgumentFields.cpp CardTree.cpp Dashboard.cpp HistogramPlot.cpp JobDetails.cpp JobDraft.cpp JobModel.cpp
            JobPanel.cpp JobTable.cpp LatencyPlot.cpp LaunchForm.cpp LimitFields.cpp MainWindow.cpp Monitor.cpp
            OptionFields.cpp Plot.cpp ProgramDialog.cpp ResetNotice.cpp SensorPanel.cpp SharePlot.cpp StatusLine.cpp
            Theme.cpp ThemeChooser.cpp TopBar.cpp Widgets.cpp
    USES leash_queue leash_timeline QCustomPlotQt6::QCustomPlotQt6 Qt6::Widgets Qt6::PrintSupport Qt6::Concurrent
         Qt6::DBus
    PRECOMPILE ${GPULEASH_COMMON_HEADERS} <QtWidgets> <QtConcurrentRun> <qcustomplot.h>)
set_target_properties(leash_ui PROPERTIES AUTOMOC ON)

# The time goes into Qt's own code, so optimising further would only slow the build.
target_compile_options(leash_ui PRIVATE -O1)

qt_add_resources(leash_ui icon PREFIX / BASE ../resources FILES ../resources/gpuleash.svg)
