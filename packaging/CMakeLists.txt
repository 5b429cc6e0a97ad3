include(GNUInstallDirs)

# The program looks for share/paretune beside its own folder, so the prefix can be moved but not split.
get_property(executables GLOBAL PROPERTY PARETUNE_EXECUTABLES)
install(TARGETS paretune ${executables} DESTINATION bin)
foreach(folder IN ITEMS datasets kernels meta programs)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} DESTINATION share/paretune
            REGEX "(\\.[ch]pp|\\.cmake|/CMakeLists\\.txt|/cli)$" EXCLUDE)
endforeach()
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/ARCHITECTURE.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME paretune)

# Libraries that are compiled in ask that their notices go along.
foreach(package IN ITEMS libcli11-dev libeigen3-dev libjs-chart.js libsqlitecpp-dev nlohmann-json3-dev
                         opencl-clhpp-headers rapidjson-dev)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party
            RENAME ${package}.txt OPTIONAL)
endforeach()

foreach(program IN ITEMS paretune ${executables})
    add_custom_command(OUTPUT ${program}.1.gz DEPENDS ${program} write-manual VERBATIM COMMAND
                       ${CMAKE_CURRENT_SOURCE_DIR}/write-manual $<TARGET_FILE:${program}> ${PROJECT_VERSION} ${program}.1.gz)
    list(APPEND manuals ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
endforeach()
add_custom_command(OUTPUT changelog.gz DEPENDS ${PROJECT_SOURCE_DIR}/CHANGELOG.md VERBATIM
                   COMMAND gzip -9nc ${PROJECT_SOURCE_DIR}/CHANGELOG.md > changelog.gz)
add_custom_target(installable ALL DEPENDS ${manuals} changelog.gz)
install(FILES ${manuals} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Paretune authors <paretune@example.org>" CACHE STRING "Who maintains the package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL autotuner and crowd-benchmarking framework")
set(CPACK_PACKAGE_DESCRIPTION "Finds the best flags, work sizes and algorithm knobs for a kernel or a whole
program, proves the winner by measuring it again, and shares the results.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
    WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A server needs neither a driver nor a compiler. PoCL brings a c-compiler, but no `cc`.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, gcc, libc6-dev, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, make, slurm-client")
include(CPack)
