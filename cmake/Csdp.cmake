# trilemma_add_csdp(TARGET) adds a private copy of the SDP solver CSDP, from the system's static
# library, to the objects of TARGET. Only its entry point stays global. Its calls of BLAS, LAPACK
# and its two hooks go to functions with the prefix trilemma_csdp_, which
# properties/provers/squares defines. So no BLAS is loaded, and a program may also link its own CSDP.
function(trilemma_add_csdp target)
  # The library's reference to stdout is not position-independent.
  foreach(name easy_sdp stdout)
    list(APPEND renamings --redefine-sym ${name}=trilemma_csdp_${name})
  endforeach()
  foreach(name dasum ddot dgemm dgemv dnrm2 dpotrf dpotrs dtrtri idamax)
    list(APPEND renamings --redefine-sym ${name}_=trilemma_csdp_${name})
  endforeach()
  foreach(name initparams user_exit)
    list(APPEND hook_options -Wl,--wrap=${name})
    list(APPEND renamings --redefine-sym __wrap_${name}=trilemma_csdp_${name})
  endforeach()
  set(object ${CMAKE_CURRENT_BINARY_DIR}/csdp.o)
  # A custom command would make every dependent source wait until TARGET is built.
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -u easy_sdp ${hook_options} ${CSDP_ARCHIVE}
            -o ${object}.in)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_OBJCOPY} ${renamings} ${object}.in)
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=trilemma_csdp_easy_sdp ${object}.in)
  file(COPY_FILE ${object}.in ${object} ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CSDP_ARCHIVE})
  target_sources(${target} PRIVATE ${object})
  target_include_directories(${target} SYSTEM PRIVATE ${CSDP_INCLUDE_DIR})
endfunction()
