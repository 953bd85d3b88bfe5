foreach(name common geometry pool)
    file(READ prelude/${name}.cl ${name}_prelude)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude/${name}.cl)
endforeach()
configure_file(Prelude.cpp.in Prelude.cpp @ONLY)
configure_file(${CLANG_OPENCL_HEADER} ${GPULEASH_SHARE}/clang/opencl-c-base.h COPYONLY)

leash_library(rewrite
    SOURCES Answer.cpp Bisection.cpp BodyWriter.cpp ClangVersions.cpp Costs.cpp CountedLoop.cpp CutPlan.cpp
            Distance.cpp Flatten.cpp Frontend.cpp Hazards.cpp Inliner.cpp InlinerExpressions.cpp Linker.cpp
            LockStep.cpp LoopBudget.cpp Origins.cpp Outline.cpp PointerKeeper.cpp Pruner.cpp Renamer.cpp Resumer.cpp
            Rounding.cpp Source.cpp StateCode.cpp Syntax.cpp Types.cpp Values.cpp Variables.cpp WorkItemFunctions.cpp
            ${CMAKE_CURRENT_BINARY_DIR}/Prelude.cpp
    USES leash_kernel clang
    PRECOMPILE Clang.h)

# Its time goes into Clang's libraries, and optimising these files harder would double the time to build them.
target_compile_options(leash_rewrite PRIVATE -O1 -Wno-nonnull)
