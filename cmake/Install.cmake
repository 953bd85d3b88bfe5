# The product is every program and module under app/. Its components are `commands`, `manual` and `window`.
function(leash_targets_under folder result)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
    foreach(subfolder ${subfolders})
        leash_targets_under(${subfolder} more)
        list(APPEND targets ${more})
    endforeach()
    set(${result} ${targets} PARENT_SCOPE)
endfunction()

leash_targets_under(${PROJECT_SOURCE_DIR}/app programs)
add_custom_target(product DEPENDS ${programs})
set(helpers ${programs})
list(REMOVE_ITEM helpers gpuleash gpuleash-window)

target_compile_definitions(leash_base PRIVATE
    GPULEASH_BIN_TO_HELPERS="${bin_to_helpers}" GPULEASH_HELPERS_TO_DATA="${helpers_to_data}")

set(manual ${PROJECT_BINARY_DIR}/gpuleash.1)
add_custom_command(OUTPUT ${manual}
    COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:gpuleash> -Dversion=${PROJECT_VERSION} -Dpage=${manual}
            -Dtemplate=${PROJECT_SOURCE_DIR}/resources/gpuleash.1.in -P ${PROJECT_SOURCE_DIR}/cmake/Manual.cmake
    DEPENDS gpuleash resources/gpuleash.1.in cmake/Manual.cmake
    VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual})
add_dependencies(product manual)

set(helpers_folder ${CMAKE_INSTALL_LIBEXECDIR}/gpuleash)
set(data ${CMAKE_INSTALL_DATADIR})

# Only the kernel tool can need it, for a Clang that lies outside the system's library path.
set_target_properties(gpuleash-kernel-tool PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME commands)
install(TARGETS gpuleash)
install(TARGETS ${helpers} DESTINATION ${helpers_folder})
install(DIRECTORY ${GPULEASH_LIBEXEC}/loader ${GPULEASH_LIBEXEC}/vulkan DESTINATION ${helpers_folder})
install(DIRECTORY kernels DESTINATION ${data}/gpuleash)
install(FILES ${CLANG_OPENCL_HEADER} DESTINATION ${data}/gpuleash/clang)
install(FILES resources/completions/gpuleash.bash DESTINATION ${data}/bash-completion/completions RENAME gpuleash)
install(FILES resources/completions/gpuleash.zsh DESTINATION ${data}/zsh/site-functions RENAME _gpuleash)
install(FILES resources/completions/gpuleash.fish DESTINATION ${data}/fish/vendor_completions.d)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME manual)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(GPULEASH_WINDOW)
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME window)
    install(TARGETS gpuleash-window DESTINATION ${helpers_folder})
    install(FILES resources/gpuleash.desktop DESTINATION ${data}/applications)
    install(FILES resources/gpuleash.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
    install(FILES resources/local.gpuleash.gpuleash.metainfo.xml DESTINATION ${data}/metainfo)
endif()

# The bundle also has these, which are otherwise never installed.
if(GPULEASH_TESTS)
    set(benchmarks gpuleash-bench gpuleash-fuzz gpuleash-client gpuleash-load gpuleash-workloads gpuleash-vulkan-client)
    add_custom_target(bundled DEPENDS gpuleash ${helpers} ${benchmarks})
    install(TARGETS ${benchmarks} COMPONENT benchmarks EXCLUDE_FROM_ALL)
    install(DIRECTORY ${GPULEASH_SHARE}/bench DESTINATION ${data}/gpuleash COMPONENT benchmarks EXCLUDE_FROM_ALL)
endif()
