enable_language(C)
add_executable(gpuleash-workloads workloads.c)
target_link_libraries(gpuleash-workloads PRIVATE OpenCL::OpenCL)
set_target_properties(gpuleash-workloads PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GPULEASH_BIN})
leash_program(gpuleash-client ${GPULEASH_BIN} SOURCES client.cpp strains.cpp USES opencl fmt::fmt Threads::Threads)
target_compile_options(gpuleash-client PRIVATE -O0)
target_link_libraries(gpuleash-tests PRIVATE leash_wrap)

leash_program(gpuleash-load ${GPULEASH_BIN} SOURCES load.cpp USES opencl fmt::fmt Threads::Threads)

# Its own CMake package would need every module of OpenCV.
find_path(OPENCV_HEADERS opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)
leash_program(gpuleash-opencv-client ${GPULEASH_BIN} SOURCES opencv_client.cpp USES opencv_core opencv_imgproc)
target_include_directories(gpuleash-opencv-client SYSTEM PRIVATE ${OPENCV_HEADERS})
target_compile_options(gpuleash-opencv-client PRIVATE -O0)

add_library(witness MODULE Witness.cpp)
set_target_properties(witness PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPULEASH_LIBEXEC})
target_link_libraries(witness PRIVATE leash_options)
target_compile_definitions(witness PRIVATE CL_TARGET_OPENCL_VERSION=300)
add_dependencies(gpuleash-tests gpuleash-load witness)
