# Static probes (USDT) for CMake. From sdtkit, serial 1; copy without any condition.
option(ENABLE_SYSTEMTAP "Static probes" OFF)
set(TAPSET_INSTALL_DIR share/systemtap/tapset CACHE STRING "Where SystemTap's tapsets go")
include_directories("${CMAKE_CURRENT_BINARY_DIR}/.sdtkit")
if(ENABLE_SYSTEMTAP)
  enable_testing()
  enable_language(C)
  include(CheckLinkerFlag)
  check_linker_flag(C -Wl,-z,separate-code SDTKIT_LAYOUT) # SystemTap needs it with lld and mold.
  add_link_options($<$<BOOL:${SDTKIT_LAYOUT}>:LINKER:-z,separate-code>)
  add_definitions(-DSDTKIT_PROBES)
endif()
function(sdtkit_provider source header targets) # Any further arguments are for `sdtkit gen`.
  set(run sh "${CMAKE_CURRENT_SOURCE_DIR}/sdtkit/sdtkit-build.sh" "${CMAKE_CURRENT_SOURCE_DIR}")
  if(CMAKE_HOST_UNIX AND CMAKE_VERSION VERSION_GREATER 3.19)
    execute_process(COMMAND ${run} refresh ${source} ${header} ${ARGN}
                    OUTPUT_VARIABLE inputs COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[^ \n]+" inputs "${inputs}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  endif()
  get_filename_component(name ${header} NAME)
  configure_file(${header} .sdtkit/${name} COPYONLY)
  if(ENABLE_SYSTEMTAP)
    list(TRANSFORM targets REPLACE "^(.+)$" "$<$<TARGET_EXISTS:\\1>:$<TARGET_FILE:\\1>>")
    add_test(NAME ${source} COMMAND ${run} test ${source} ${targets})
    set(last "${CMAKE_CURRENT_BINARY_DIR}/.sdtkit/${name}.dir") # This is installed after all else.
    file(CONFIGURE OUTPUT "${last}/CMakeLists.txt" @ONLY CONTENT [=[install(CODE [[set(run "@run@")
      get_filename_component(to "@TAPSET_INSTALL_DIR@" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}/")
      execute_process(COMMAND ${run} install @source@ "${to}" ${CMAKE_INSTALL_MANIFEST_FILES}
                      OUTPUT_VARIABLE tapsets COMMAND_ERROR_IS_FATAL ANY)
      list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${tapsets})]] ALL_COMPONENTS)]=])
    add_subdirectory("${last}" "${last}")
  endif()
endfunction()
