enable_language(C)
add_executable(gpuleash-workloads workloads.c)
target_link_libraries(gpuleash-workloads PRIVATE OpenCL::OpenCL)
set_target_properties(gpuleash-workloads PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GPULEASH_BIN})
leash_program(gpuleash-client ${GPULEASH_BIN} SOURCES client.cpp strains.cpp USES opencl fmt::fmt Threads::Threads)
leash_program(gpuleash-load ${GPULEASH_BIN} SOURCES load.cpp USES opencl fmt::fmt Threads::Threads)
leash_test_layer(witness Witness.cpp)
add_dependencies(gpuleash-tests gpuleash-load)

# These are timed.
foreach(target gpuleash-workloads gpuleash-load witness)
    target_compile_options(${target} PRIVATE -O2)
endforeach()

# Its own CMake package would need every module of OpenCV.
find_path(OPENCV_HEADERS opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
leash_program(gpuleash-opencv-client ${GPULEASH_BIN} SOURCES opencv_client.cpp USES opencv_core opencv_imgproc)
target_include_directories(gpuleash-opencv-client SYSTEM PRIVATE ${OPENCV_HEADERS})
