foreach(concern base throttle board kernel rewrite device job sizing opencl dispatch queue run telemetry)
    add_subdirectory(${concern})
endforeach()
