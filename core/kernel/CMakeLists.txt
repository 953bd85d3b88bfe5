leash_library(kernel FOLDERS model USES leash_base)
leash_library(findings FOLDERS findings USES leash_kernel)

foreach(name common geometry pool)
    file(READ rewriter/prelude/${name}.cl ${name}_prelude)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS rewriter/prelude/${name}.cl)
endforeach()
configure_file(rewriter/Prelude.cpp.in Prelude.cpp @ONLY)
configure_file(${CLANG_OPENCL_HEADER} ${GPULEASH_SHARE}/clang/opencl-c-base.h COPYONLY)

# Only the kernel tool links these two. Their time goes into Clang's libraries, and optimising them harder would double
# the time to build them.
leash_library(rewriter
    FOLDERS rewriter SOURCES ${CMAKE_CURRENT_BINARY_DIR}/Prelude.cpp
    USES leash_kernel clang
    PRECOMPILE rewriter/Clang.h)
leash_library(checker FOLDERS checker USES leash_findings leash_rewriter)
target_precompile_headers(leash_checker REUSE_FROM leash_rewriter)
target_compile_options(leash_rewriter PRIVATE -O1 -Wno-nonnull)
target_compile_options(leash_checker PRIVATE -O1 -Wno-nonnull)
