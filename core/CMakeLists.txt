# Each wing uses only those before it, which cmake/CheckWings.cmake sees to.
set(wings base cap kernel cutting monitor jobs history programs)
foreach(wing ${wings})
    add_subdirectory(${wing})
endforeach()

list(JOIN wings "," order)
set(check ${PROJECT_SOURCE_DIR}/cmake/CheckWings.cmake)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.h *.cpp ../ui/*.h ../ui/*.cpp)
add_custom_command(OUTPUT wings-checked
    COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR} -Dwings=${order} -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch wings-checked
    DEPENDS ${sources} ${check}
    VERBATIM)
add_custom_target(wings DEPENDS wings-checked)
add_dependencies(leash_base wings)
