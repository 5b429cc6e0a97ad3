find_file(PARETUNE_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3.9")
paretune_module(web paretune_repo)

file(GLOB_RECURSE assets CONFIGURE_DEPENDS assets/*)
add_custom_command(OUTPUT assets.cpp DEPENDS embed.cmake ${assets} ${PARETUNE_CHART_JS} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DCHART_JS=${PARETUNE_CHART_JS} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
target_sources(paretune_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
